// The statement, which a court reads. It stands alone, so it refers to the annex only where there is one.

#import "style.typ": *
#import "blocks.typ": blocks, point

#let (edition, write_up) = data
#let given(value) = if value == "" { text(fill: muted)[not stated] } else { value }
#let written(title, part) = if part.text != "" { said(title, part.text, by: part.by) } else {
  par[*#title:* #text(fill: muted)[not written.]]
}

#let line-of(line) = (
  [#strong(line.label) #h(3pt) #text(size: 7.4pt, breakable(line.name, from: 14))],
  {
    for each in line.observed { par[#small(each.question) #box(badge(each.badge))#if "sentence" in each [. #point(each)]] }
    for each in line.remarks { par(text(fill: alarm, each + ".")) }
  },
  if line.verdicts.len() == 0 { small[None given] } else {
    for (level, by) in line.verdicts { par[#text(font: serif, breakable(level)) #box(text(size: 7pt, fill: examiner.ink, breakable(by)))] }
  },
  if line.entered { page-of("statement-" + line.label) },
)

#let at-a-glance(lines) = {
  set text(size: 8.4pt)
  set par(leading: 0.55em, spacing: 0.6em)
  let cell(line, (column, body)) = table.cell(breakable: false, fill: if column == 2 and line.verdicts.len() > 0 { examiner.fill }, body)
  table(
    columns: (1.1fr, 1.4fr, 1.3fr, 10mm),
    stroke: (_, y) => (bottom: if y == 0 { 0.8pt + accent } else { hairline }),
    inset: 5pt,
    table.header(caps[Exhibit], caps[What the software observed], caps(fill: examiner.ink)[The examiner's verdict], caps[Page]),
    ..lines.map(line => line-of(line).enumerate().map(cell.with(line))).flatten(),
  )
}

#let statement = [
  #let own = data.statement

  = Conclusions

  #written("Examiner's conclusions", write_up.conclusions)
  #par(strong(breakable((own.review, ..own.cautions).join(" "))))

  The case holds #data.total#if data.checked [, each unchanged since it was taken in].
  The software reports observations, in this plain type. Only people state opinions, under their names: an examiner's are
  #highlight(fill: examiner.fill, extent: 1pt, text(font: serif)[in this type on yellow])#if data.reviewers.len() > 0 [,
    and a reviewer's #highlight(fill: reviewer.fill, extent: 1pt, text(font: serif)[on violet])].

  #if own.lines.len() > 0 { at-a-glance(own.lines) }
  #if own.groups.len() > 0 [
    === Further exhibits, which are not set out in full
    #for (headline, count, labels) in own.groups { par[*#breakable(headline)* (#count): #text(size: 8.2pt, labels)] }
  ]
  #if own.lines.len() > 0 or own.rest != "" [
    #own.rest Neither “nothing found” nor “not testable” shows that a picture is unaltered.
    #own.chance
  ]

  #if own.exhibits.len() > 0 [
    = The exhibits that matter

    #block(sticky: true, text(size: 8.4pt)[
      A caution is printed once, and holds wherever the same answer recurs.
      #data.withheld
      #if not edition.pictures [All pictures have been left out of this report.]
    ])
    #for entry in own.exhibits {
      exhibit-heading(entry, "statement")
      block(sticky: true, above: 6pt, small[
        SHA-256 #mono(entry.sha256, size: 6.8pt)
        #if entry.in_full and data.annex != none [#h(1fr) In full on page #page-of("annex-" + entry.label)]
      ])
      blocks(entry.blocks)
      current-exhibit.update(none)
    }
  ]

  #if data.terms.len() > 0 [
    = Terms used in this statement
    #facts(data.terms, width: 36mm, size: 8.2pt, gap: 5.5pt)
  ]

  = The examiner and the request

  #written("Examiner's qualifications", write_up.qualifications)
  #{
    let stated = data.examiners.filter(((name, qualifications)) => name != data.case.examiner or qualifications != "")
    if stated.len() > 0 { facts(stated.map(((name, words)) => (name, [Examiner. Qualifications: #given(breakable(words))])), width: 38mm) }
  }
  #written("Who asked for what", write_up.request)
  #written("The rival propositions", write_up.propositions)

  = Opinion, review and declaration

  #written("Examiner's opinion and reasons", write_up.opinion)
  #if data.has_verdicts [
    Verdicts are given on the laboratory's scales, which the annex lists. They express the examiner's opinion, and are
    not measured probabilities.
  ]

  == Limitations

  - Each test needs a particular trace. Resizing, strong compression and screenshots remove most of them, and an edit
    made before such a step may leave no sign.
  - A skilful edit, a very small one, or a picture that was staged or wholly generated may pass every test.
  - Cameras and phones themselves process parts of a picture differently, as in portrait, night and HDR modes. Date
    stamps and watermarks are real inconsistencies with innocent causes.
  - Compression more than once, and missing metadata, are ordinary results of sharing. Neither is counted as an edit.
  - Metadata records what a device or program wrote. It can be wrong, and is easily changed.
  - The error rates were measured on other photos, and the tests were designed with those same photos in view. So more
    false alarms are to be expected than the rates show. No rate is the probability that an exhibit was altered.

  #if write_up.limitations.text != "" { written("Examiner's further limitations", write_up.limitations) }

  == Review by a second examiner

  #blocks(data.review)
  #if write_up.review.text != "" { written("Examiner's account of a review, or answer to it", write_up.review) }

  == Declaration

  #block(sticky: true, written("Examiner's declaration", write_up.declaration))
  #block(breakable: false, above: 14mm, {
    grid(
      columns: (1.2fr, 1.2fr, 0.7fr),
      column-gutter: 8mm,
      inset: (top: 4pt),
      stroke: (top: 0.6pt + ink),
      small[Name], small[Signature], small[Date],
    )
    if edition.signature != none {
      small[
        This file carries a digital signature made with the certificate of #breakable(edition.signature.subject), whose
        SHA-256 fingerprint is #mono(edition.signature.fingerprint, size: 6.9pt). Only a PDF reader can check it.
      ]
    }
  })
]
