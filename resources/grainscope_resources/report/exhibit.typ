// One exhibit, set out in full.

#import "style.typ": *
#import "blocks.typ": blocks

#let comparison(entry) = block(above: 10pt, {
  block(sticky: true, [*#breakable(entry.title)* #h(4pt) #small(entry.time)])
  par(breakable(entry.statement))
  for rows in entry.tables {
    let columns = rows.first().len()
    if entry.headed { listing((1fr,) * columns, rows.first(), rows.slice(1)) } else {
      facts(rows.map(row => (row.first(), row.slice(1).join("; ", default: ""))))
    }
  }
  if entry.figure != none { panels((entry.figure,), 2, 58mm) }
  if entry.caveat != "" { par(small(entry.caveat)) }
})

#let region(entry) = {
  block(breakable: false, above: 15pt, {
    heading(level: 3)[Region #entry.label: #entry.trace]
    par[#entry.statement #if entry.undecided != "" { strong(entry.undecided) }]
    plate(entry.panels, columns: calc.max(3, entry.panels.len()))[
      Region #entry.label with the layer that decided it, stored without loss. #entry.caption
    ]
  })
  block(breakable: false, {
    facts(entry.facts)
    if entry.causes.len() > 0 {
      block(width: 100%, fill: wash, inset: 8pt, {
        set text(size: 8.4pt)
        block(below: 6pt, caps[Innocent explanations to rule out])
        list(..entry.causes.map(sentence-case))
      })
    }
  })
  if entry.verdict != none {
    examiner("The examiner " + entry.verdict.status + " this finding", entry.verdict.reason, by: entry.verdict.by)
  }
}

#let chapter(entry) = {
  [#heading(level: 2)[Exhibit #entry.label: #breakable(entry.name)] #label("exhibit-" + entry.label)]
  block(width: 100%, fill: wash, inset: 9pt, sticky: true, grid(
    columns: (auto, 1fr),
    column-gutter: 10pt,
    badge(entry.outcome), breakable(entry.reason),
  ))
  facts(entry.facts + (("SHA-256", mono(entry.sha256)),), width: 20mm)
  plate(entry.overview, columns: 2, tallest: 92mm)[
    Exhibit #entry.label, upright, and compressed for this page.
    #if entry.regions.any(each => each.undecided != "") [
      A dashed red outline means that any alteration may lie elsewhere instead.
    ]
    #if entry.redacted != "" [The examiner has redacted #entry.redacted, shown black in every figure.]
  ]

  if entry.tests.len() > 0 {
    heading(level: 3)[Tests]
    listing((39mm, 29mm, 1fr), ("Test", "Outcome", "Reason"), entry.tests.map(test => (
      test.title, badge(test.outcome), test.reason,
    )))
    if entry.not_run.len() > 0 { par[*Left out of this run:* #entry.not_run.join("; ").] }
    if entry.rate != "" { par(small[#entry.rate See @reliability.]) }
  }
  entry.regions.map(region).join()

  if entry.credentials != "" {
    heading(level: 3)[The file]
    block(sticky: true, small[These are observations on the file and its metadata. They are not findings about the picture.])
    facts(
      (if entry.history.len() > 0 { (("History", entry.history.join(" ")),) } else { () })
        + entry.observations
        + (("Content Credentials", sentence-case(entry.credentials.at(0)) + ". " + entry.credentials.at(1)),),
      width: 38mm,
    )
  }
  if entry.comparisons.len() > 0 {
    heading(level: 3)[Camera and file comparisons]
    entry.comparisons.map(comparison).join()
  }

  blocks(entry.blocks)
  if entry.stages.len() > 0 {
    heading(level: 3)[Stages of the analysis]
    plate(entry.stages, tallest: 58mm)[
      The stages for exhibit #entry.label, each on a fixed scale and explained in @methods. Only the mask shows
      findings: the mixture score splits every photo in two, untouched ones too. Light grey: nothing measured or marked.
    ]
  }

  block(breakable: entry.runs.rows.len() > 8, above: 15pt, width: 100%, {
    heading(level: 3)[Runs and settings]
    par[#entry.runs.sentence #entry.runs.settings]
    if entry.runs.rows.len() > 0 {
      listing((10mm, 40mm, 1fr, 26mm), ("Run", "Begun", "Settings", "Ended as"), entry.runs.rows)
    }
  })

  if entry.notes.len() > 0 or entry.opinion != "" { heading(level: 3)[The examiner's notes and opinion] }
  for note in entry.notes {
    let figure = if note.figure != none { panels((note.figure,), 1, 62mm) }
    examiner("Examiner's " + note.kind, note.text, by: note.by, missing: "No text.", beside: figure)
  }
  if entry.opinion != "" { examiner("Examiner's opinion on " + entry.label, entry.opinion) }

  if entry.attachment != none {
    pdf.attach(
      entry.attachment.name,
      read(entry.attachment.file, encoding: none),
      relationship: "data",
      mime-type: "application/json",
      description: entry.attachment.description,
    )
  }
}
