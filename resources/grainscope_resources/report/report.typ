// The report. All values come as JSON text, and are never evaluated.
// Only the cover ends a page by force, so that no page is left with a heading and a line.

#import "style.typ": *
#import "blocks.typ": blocks
#import "summary.typ": summary
#import "appendices.typ": appendices

#let data = json(asset("content"))
#let (edition, write_up, received, letterhead) = data
#let given(value) = if value == "" { text(fill: muted)[not stated] } else { value }
#let written(title, part) = if part.text != "" { said(title, part.text, by: part.by) } else {
  par[*#title:* #text(fill: muted)[not written.]]
}
#show: report.with(data)

#block(width: 100%, stroke: (bottom: 1.6pt + accent), inset: (bottom: 9pt), grid(
  columns: (1fr, auto),
  align: (left + bottom, right + bottom),
  {
    par(text(size: 12pt, weight: "bold", fill: accent, breakable(data.case.organisation)))
    if letterhead.text != "" { text(size: 8.4pt, fill: muted, paragraphs(letterhead.text)) }
  },
  if letterhead.logo != none { box(width: 55mm, align(right, layout(space => {
    let logo = image.with(asset(letterhead.logo), format: "svg", alt: "The laboratory's logo")
    if measure(logo(height: 20mm)).width > space.width { logo(width: 100%) } else { logo(height: 20mm) }
  }))) },
))
#v(1fr)
#text(size: 28pt, weight: "bold", fill: accent)[Image examination report]
#v(-12pt)
#text(size: 14pt, fill: muted, breakable(data.case.title))
#v(8mm)
#facts(
  (
    ("Case number", given(data.case.number)),
    ("Organisation", given(data.case.organisation)),
    ("Examiner", given(data.case.examiner)),
    ("Second review", if data.reviewers.len() == 0 [None signed off] else { data.reviewers.join(", ") + " (see the summary)" }),
    ("Date", edition.date),
    ("Revision", str(edition.revision)),
    ("Status", if edition.final [*Final*] else [#text(fill: alarm)[*Draft.*] The examiner has not finalised it.]),
    ("Covers", received.total + "; " + str(data.chapters.len()) + " set out in full"),
    ("Digital signature", if edition.signature == none [None] else { edition.signature.subject }),
  ),
  width: 38mm,
  size: 10.5pt,
  gap: 9pt,
)
#v(1fr)
#{
  set outline.entry(fill: text(fill: muted, repeat(gap: 3pt)[.]))
  outline(title: none, depth: 1)
}
#v(0.6fr)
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

= Summary

#written("Examiner's conclusions", write_up.conclusions)
#par(strong(breakable(data.summary.review)))
#summary(data.summary)

= The examiner and the request

#written("Examiner's qualifications", write_up.qualifications)
#{
  let stated = data.examiners.filter(((name, qualifications)) => name != data.case.examiner or qualifications != "")
  if stated.len() > 0 { facts(stated.map(((name, words)) => (name, [Examiner. Qualifications: #given(breakable(words))])), width: 38mm) }
}
#written("Who asked for what", write_up.request)
#written("The rival propositions", write_up.propositions)

= What was received <received>

The case holds #received.total. Each was copied in byte for byte, unless the case records it as rebuilt, like a frame
of a video. Its SHA-256 hash was measured then and again for this report#if received.checked [: all are unchanged since intake]. Equal hashes say nothing about what happened to
a file before it was taken in. Paths start at the file or folder that was added.
#if received.listed_later [Below are the exhibits that are set out in full. @lists lists all.]

#for entry in received.entries {
  block(breakable: false, width: 100%, stroke: (top: hairline), inset: (top: 6pt), spacing: 7pt, grid(
    columns: (14mm, 1fr),
    text(size: 8.6pt, strong(entry.label)),
    {
      block(below: 5pt, text(size: 8.6pt)[*#breakable(entry.name)* #h(4pt) #entry.facts])
      let now = if entry.measured == none [Measured when the report is exported.] else { entry.measured }
      let hashes = (("SHA-256 at intake", entry.sha256), ("SHA-256 at export", now))
      facts(entry.pairs + hashes, width: 27mm, size: 7.4pt, gap: 4.6pt)
    },
  ))
}
#blocks(received.blocks)

=== Custody
#blocks(received.custody)

= Examination

#block(sticky: true, if data.chapters.len() == 0 [No exhibit is set out in full.] else [
  Positions are in pixels of the upright photo, from its top left corner. @reliability gives the error rates.
  #if not edition.pictures [All pictures have been left out of this report.]
  #if not edition.gps [GPS positions are not printed.]
])

#for entry in data.chapters {
  block(width: 100%, stroke: (top: 1.2pt + accent), inset: (top: 9pt), above: 24pt, sticky: true)[
    #heading(level: 2)[Exhibit #entry.label: #breakable(entry.name)] #label("exhibit-" + entry.label)
    #current-exhibit.update(entry.label)
  ]
  blocks(entry.verdict)
  block(width: 100%, fill: wash, inset: 9pt, sticky: true, breakable: false, grid(
    columns: (auto, 1fr),
    column-gutter: 10pt,
    badge(entry.outcome), breakable(entry.reason),
  ))
  blocks(entry.blocks)
  current-exhibit.update(none)
}

#if data.whole_case.len() > 0 [
  == Further comparisons
  #blocks(data.whole_case)
]

= Reliability <reliability>

#block(sticky: true)[
  How often a test is wrong depends on what a photo has been through, so the rates are given for each condition met in
  this case, as they stood when the runs were made. A “false alarm” is a finding in a photo known to be untouched.
  “Edits found” are among photos known to be edited. Counts are of source photos, not of copies derived from them. The
  rates hold for the default settings, and none of them is the probability that an exhibit was altered. An untouched
  photo that a test could not be applied to is left out of its false alarms; an edited one counts as missed. A
  region's rarity is counted over like conditions together, so its total can be larger than those below.
]
#blocks(data.reliability)

= Opinion, review and declaration <opinion>

#written("Examiner's opinion and reasons", write_up.opinion)
#blocks(data.verdicts)

== Limitations

- Each test needs a particular trace. Resizing, strong compression and screenshots remove most of them, and an edit
  made before such a step may leave no sign.
- A skilful edit, a very small one, or a picture that was staged or wholly generated may pass every test.
- Cameras and phones themselves process parts of a picture differently, as in portrait, night and HDR modes. Date
  stamps and watermarks are real inconsistencies with innocent causes.
- Compression more than once, and missing metadata, are ordinary results of sharing. Neither is counted as an edit.
- Metadata records what a device or program wrote. It can be wrong, and is easily changed.
- Error rates measured on other photos may not hold for these cameras, scenes or kinds of edit.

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

#appendices(data)
