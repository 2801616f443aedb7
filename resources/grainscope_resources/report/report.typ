// The report. All values come from content.json as text, and are never evaluated.

#import "style.typ": *
#import "blocks.typ": blocks
#import "exhibit.typ": chapter, comparison
#import "appendices.typ": appendices

#let data = json("content.json")
#let (edition, write_up) = data
#let given(value) = if value == "" { text(fill: muted)[not stated] } else { value }
#show: report.with(data)

#block(width: 100%, stroke: (bottom: 1.6pt + accent), inset: (bottom: 8pt), {
  text(size: 12pt, weight: "bold", fill: accent, breakable(data.case.organisation))
})
#v(1.1fr)
#text(size: 28pt, weight: "bold", fill: accent)[Image examination report]
#v(-12pt)
#text(size: 14pt, fill: muted, breakable(data.case.title))
#v(14mm)
#facts(
  (
    ("Case number", given(data.case.number)),
    ("Organisation", given(data.case.organisation)),
    ("Examiner", given(data.case.examiner)),
    ("Date", edition.date),
    ("Revision", str(edition.revision)),
    ("Status", if edition.final [*Final*] else [#text(fill: rgb("#b3123b"))[*Draft.*] The examiner has not finalised it.]),
    ("Covers", data.summary.total + ", of which " + str(data.chapters.len()) + " set out in full"),
    ("Digital signature", if edition.signature == none [None] else { edition.signature.subject }),
  ),
  width: 38mm,
  size: 10.5pt,
  gap: 11pt,
)
#v(2fr)
#block(width: 100%, fill: wash, inset: 10pt)[
  #caps[Last hash of the case log, at entry #data.log.count]
  #v(-2pt)
  #mono(data.log.hash, size: 9pt)
  #v(-2pt)
  #small[
    With this value, a later change to anything recorded in the case up to now can be detected (@reproduce).
    #if not edition.recorded [*This draft was made from a read-only case, and is not recorded in it.*]
  ]
]
#pagebreak()

#show outline.entry.where(level: 1): set block(above: 11pt)
#show outline.entry.where(level: 1): set text(weight: "bold")
#set outline.entry(fill: text(weight: "regular", fill: muted, repeat(gap: 3pt)[.]))
#outline(depth: 2, indent: 14pt)

#heading(numbering: none, outlined: false)[How to read this report]
The software measures traces that cameras and file formats leave in a picture, and reports where they are
inconsistent. Its observations are set in this plain type. It does not say who made a change, or why.

#examiner("Examiner's words", "Only the examiner states an opinion. The examiner's words are always set like this.")

#facts(
  (
    (badge((key: "inconsistent", words: "inconsistent")), [
      A region passed a test's threshold. That can have innocent causes, and tests sometimes raise false alarms.
    ]),
    (badge((key: "nothing_found", words: "nothing found")), [
      The tests listed found no sign of alteration. That does not show that there was none.
    ]),
    (badge((key: "not_testable", words: "not testable")), [
      The traces are absent, as they often are after ordinary sharing. It says nothing either way.
    ]),
    (badge((key: "failed", words: "failed")), [The file could not be read, or a test could not be completed.]),
  ),
  width: 30mm,
  size: 9.2pt,
  gap: 8pt,
)
#pagebreak()

= Summary

#if data.summary.lines.len() == 0 [The case holds no exhibits.] else [
  The case holds #data.summary.total:
  #data.summary.counts.map(each => [#each.count #each.outcome.words]).join(", ").
  #if data.summary.counts.any(each => each.outcome.key == "nothing_found") [
    Where the tests found no sign of alteration, that does not show that there was none.
  ]
  #data.reliability.expected

  #listing(
    (13mm, 1fr, 29mm, 1.45fr, 10mm),
    ("Exhibit", "File name", "Outcome", "Observation", "Page"),
    data.summary.lines.map(line => (
      strong(line.label),
      line.name,
      badge(line.outcome),
      {
        breakable(line.line)
        if line.examiner != "" {
          text(font: "Noto Serif", fill: examiner-ink)[ \ Examiner: #line.examiner.]
        }
      },
      if line.detailed {
        let target = label("exhibit-" + line.label)
        context link(target, str(locate(target).page()))
      } else [–],
    )),
  )
  #if data.summary.unlisted > 0 [*The exported report lists #data.summary.unlisted more, here and in @exhibits.* \ ]
  #if data.chapters.len() < data.summary.lines.len() {
    small[An exhibit without a page is listed here and in @exhibits, but is not set out in full.]
  }
]

#examiner("Examiner's conclusions", write_up.conclusions)

= The examiner and the request

#examiner("Examiner's qualifications", write_up.qualifications)
#examiner("Who asked for what", write_up.request)
#examiner("The rival propositions", write_up.propositions)

#let register(entries) = for entry in entries {
  block(breakable: false, width: 100%, stroke: (top: hairline), inset: (top: 6pt), spacing: 7pt, grid(
    columns: (13mm, 1fr, if entry.thumbnail == none { 0mm } else { 22mm }),
    text(size: 8.6pt, strong(entry.label)),
    {
      block(below: 5pt, text(size: 8.6pt)[*#breakable(entry.name)* #h(4pt) #entry.facts])
      facts(
        (
          ("Source", entry.source),
          ("File modified", entry.modified),
          ("Taken in", entry.intake),
          ("SHA-256 at intake", mono(entry.sha256, size: 6.9pt)),
          ("SHA-256 at export", if entry.measured == none [Measured when the report is exported.] else [
            #mono(entry.measured, size: 6.9pt) \ Unchanged since intake on #entry.since.
          ]),
        ),
        width: 24mm,
        size: 7.4pt,
        gap: 4.6pt,
      )
    },
    if entry.thumbnail != none {
      align(right, image(entry.thumbnail, width: 20mm, height: 17mm, fit: "contain", alt: "Thumbnail"))
    },
  ))
}

= Exhibits <exhibits>

Each file was copied into the case byte for byte, and its SHA-256 hash was measured then and again for this report.
Equal hashes show that a file has not changed since intake. They say nothing about what happened to it before.

#register(data.exhibits)

#if data.references.len() > 0 [
  == Reference photos
  #register(data.references)
]

== Custody

#if data.custody.len() == 0 [No hand-over has been recorded, besides the intake above.] else {
  listing((20mm, 32mm, 1fr, 1fr, 1.2fr), ("Item", "When", "Released by", "Received by", "Purpose"), data.custody)
}

#pagebreak(weak: true)
= Examination

#if data.chapters.len() == 0 [No exhibit is set out in full.] else [
  Positions are in pixels of the upright photo, from its top left corner.
  #if not edition.pictures [All pictures have been left out of this report.]
  #if not edition.gps [GPS positions are not printed.]
]

#for (index, entry) in data.chapters.enumerate() {
  if index > 0 { if entry.overview.len() > 0 { pagebreak(weak: true) } else { v(10pt) } }
  chapter(entry)
}

#if data.comparisons.len() + data.other_comparisons.len() > 0 [
  == Further camera and file comparisons
  #data.comparisons.map(comparison).join()

  #if data.other_comparisons.len() > 0 {
    listing((13mm, 40mm, 1fr), ("Photo", "Comparison", "Result"), data.other_comparisons)
    small(data.caveats.join(" "))
  }
]

#blocks(data.blocks)

#pagebreak(weak: true)
= Reliability <reliability>

How often a test is wrong depends on what a photo has been through, so the rates are given for each condition met in
this case. A “false alarm” is a finding in a photo known to be untouched. A “detection” is an edit that was found in
a photo known to be edited. Counts are of source photos, not of copies derived from them. The rates hold for the
default settings, and none of them is the probability that an exhibit was altered. An untouched photo that a
test could not be applied to is left out of its false alarms; an edited one counts as missed.

#if data.reliability.conditions.len() == 0 [No exhibit has been analysed, so no rate applies.]
#for condition in data.reliability.conditions {
  block(breakable: false, above: 14pt, width: 100%, {
    heading(level: 3)[#sentence-case(condition.words) #h(4pt) #small(text(weight: "regular", condition.exhibits))]
    if condition.rows.len() == 0 [No error rate has been measured for photos in this condition.] else {
      listing(
        (1.7fr, 1fr, 1fr, 1fr, 1fr),
        ("Test", "False alarms", "95% interval", "Detections", "95% interval"),
        condition.rows,
      )
    }
  })
}
#for source in data.reliability.sources [
  === What the rates were measured on
  #source.corpus They were measured with Grainscope #source.version.
]

= Opinion, limitations and declaration

#examiner("Examiner's opinion and reasons", write_up.opinion)

== Limitations

- Each test needs a particular trace. Resizing, strong compression and screenshots remove most of them, and an edit
  made before such a step may leave no sign.
- A skilful edit, a very small one, or a picture that was staged or wholly generated may pass every test.
- Cameras and phones themselves process parts of a picture differently, as in portrait, night and HDR modes. Date
  stamps and watermarks are real inconsistencies with innocent causes.
- Compression more than once, and missing metadata, are ordinary results of sharing. Neither is counted as an edit.
- Metadata records what a device or program wrote. It can be wrong, and is easily changed.
- Error rates measured on other photos may not hold for these cameras, scenes or kinds of edit.

#if write_up.limitations != "" { examiner("Examiner's further limitations", write_up.limitations) }

== Review by a second examiner

#if write_up.review == "" [No review by a second examiner has been recorded.] else {
  examiner("Review, as stated by the examiner", write_up.review)
}

== Declaration

#examiner("Examiner's declaration", write_up.declaration)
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

#pagebreak(weak: true)
#appendices(data)
