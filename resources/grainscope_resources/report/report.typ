// The report. All values come as JSON text, and are never evaluated.
// Only the cover and the statement end a page by force, so that no page is left with a heading and a line.

#import "style.typ": *
#import "statement.typ": given, statement
#import "annex.typ": annex

#let (edition, letterhead) = data
#show: report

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
    ("Second review", if data.reviewers.len() == 0 [None signed off] else { data.reviewers.join(", ") + " (see the conclusions)" }),
    ("Date", edition.date),
    ("Revision", str(edition.revision)),
    ("Status", if edition.final [*Final*] else [#text(fill: alarm)[*Draft.*] The examiner has not finalised it.]),
    ("Covers", data.total + if data.annex != none { "; " + str(data.annex.chapters.len()) + " set out in full" }),
    ("Parts", if data.annex == none [*The statement alone.* The annex is in the full report.] else [
      The statement is for the court. The annex is for checking it.
    ]),
    ("Digital signature", if edition.signature == none [None] else { edition.signature.subject }),
  ),
  width: 38mm,
  size: 10.5pt,
  gap: 9pt,
)
#v(1fr)
#{
  set outline.entry(fill: text(fill: muted, repeat(gap: 3pt)[.]))
  show outline.entry.where(level: 1): it => block(above: 10pt, strong(it))
  outline(title: none, depth: 2, indent: 0pt)
}
#v(0.6fr)
#block(width: 100%, fill: wash, inset: 10pt)[
  #caps[Last hash of the case log, at entry #data.head.first()]
  #v(-2pt)
  #mono(data.head.last(), size: 9pt)
  #v(-2pt)
  #small[
    With this value, a later change to anything recorded in the case up to now can be detected#if data.annex != none [ (@reproduce)].
    #if not edition.recorded [*This draft was made from a read-only case, and is not recorded in it.*]
  ]
]
#pagebreak()

#part([Statement], "1.1", statement)
#if data.annex != none {
  pagebreak()
  part([Annex], "A.1", annex(data.annex))
}
