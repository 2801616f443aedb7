// The summary: for each exhibit that matters, the examiner's verdict beside what the software observed.

#import "style.typ": *

#let meanings = (
  inconsistent: [A region passed a test's threshold. That can have innocent causes, and tests sometimes raise false alarms.],
  nothing_found: [The tests listed found no sign of alteration. That does not show that there was none.],
  not_testable: [The traces that the tests need are absent, as they often are after ordinary sharing. It says nothing either way.],
  failed: [The file could not be read, or a test could not be completed.],
  uncalibrated: [Only methods without a measured threshold were run. What they mark is no finding.],
)

#let page-of(name) = context link(label(name), str(locate(label(name)).page()))

#let exhibit-cell(line) = {
  par[#text(size: 9.6pt, strong(line.label)) #if line.in_full { h(1fr); small[page #page-of("exhibit-" + line.label)] }]
  par(text(size: 7.4pt, breakable(line.name, from: 14)))
  if line.thumbnail != none {
    let width = calc.min(26mm, 17mm * line.thumbnail.aspect)
    picture(line.thumbnail, calc.max(width, 3pt), calc.max(width / line.thumbnail.aspect, 3pt))
  }
}

#let verdict-cell(line) = {
  if line.by == "" { par(small[No verdict was given.]) } else {
    if line.level != "" { par(text(size: 9.4pt, weight: "bold", breakable(line.level))) }
    if line.words != "" { text(font: serif, size: 8.6pt, paragraphs(line.words)) }
    if line.withheld { par(small[The examiner's words are on page #page-of(if line.in_full { "exhibit-" + line.label } else { "opinion" }).]) }
    par(text(size: 7.6pt, fill: examiner.ink, breakable(line.by)))
  }
  for each in line.judgements { par(text(size: 7.6pt, fill: examiner.ink, breakable(each))) }
  if line.reviews.len() > 0 {
    block(width: 100%, fill: reviewer.fill, stroke: (left: 1.6pt + reviewer.rule), inset: 5pt, for each in line.reviews {
      par(text(size: 7.6pt, fill: reviewer.ink, weight: if each.strong { "bold" } else { "regular" }, breakable(each.text)))
      if each.reason != "" { text(font: serif, size: 8.6pt, paragraphs(each.reason)) }
    })
  }
}

#let observed-cell(line) = {
  for (headline, sentence) in line.observations { par[*#breakable(headline)* \ #breakable(sentence)] }
  par[#if line.observations.len() > 0 [*Was it altered?* ]#badge(line.outcome) \ #breakable(line.tests) #text(fill: alarm, strong(line.caution))]
}

#let summary(data) = {
  if data.tally == "" [The case holds no exhibits.] else { par(breakable(data.tally + " " + data.expected)) }
  if data.cautions.len() > 0 { par(strong(breakable(data.cautions.join(" ")))) }
  if data.lines.len() > 0 {
    set text(size: 8.2pt)
    set par(leading: 0.55em, spacing: 0.8em)
    let cell = table.cell.with(breakable: false)
    table(
      columns: (31mm, 1fr, 1.3fr),
      stroke: (_, y) => (bottom: if y == 0 { 0.8pt + accent } else { hairline }),
      inset: (x: 6pt, y: 6.5pt),
      table.header(table.cell(inset: (left: 0pt), caps[Exhibit]), caps(fill: examiner.ink)[The examiner's verdict], caps[What the software observed]),
      ..data
        .lines
        .map(line => (
          cell(inset: (left: 0pt), exhibit-cell(line)),
          cell(fill: if line.by != "" or line.judgements.len() > 0 { examiner.fill }, verdict-cell(line)),
          cell(observed-cell(line)),
        ))
        .flatten(),
    )
  }
  if data.groups.len() > 0 {
    heading(level: 3)[Further exhibits, which are not set out in full]
    for (headline, count, labels) in data.groups { par[*#breakable(headline)* (#count): #text(size: 8.2pt, labels)] }
  }
  if data.rest != "" { par[#data.rest They are listed in @received.] }

  block(breakable: false, width: 100%, fill: wash, inset: 9pt, above: 14pt, {
    set text(size: 8.4pt)
    block(below: 7pt, caps[How to read this report])
    par[
      The software measures traces in a picture, and reports observations in this plain type. It does not say who made
      a change, or why. Only people state opinions: the examiner's are #box(fill: examiner.fill, outset: 2pt, text(font: serif)[in this type on yellow]),
      a reviewer's #box(fill: reviewer.fill, outset: 2pt, text(font: serif)[on green]), and each bears its author's name.
    ]
    let met = meanings.pairs().filter(((key, _)) => key in data.outcomes)
    facts(met.map(((key, meaning)) => (badge((key: key, words: key.replace("_", " "))), meaning)), width: 28mm)
  })
}
