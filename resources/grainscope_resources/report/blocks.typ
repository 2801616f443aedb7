// The pieces of grainscope.report.blocks.

#import "style.typ": *

// A block that is printed once: itself at its first place, and later a reference to that page.
#let once(it, body) = if it.first [#metadata(none)#label(it.place)#body] else if it.again != "" {
  text(fill: muted, it.again.split("{}").join(page-of(it.place)))
}
#let words(it) = if it != none { once(it, breakable(it.text)) }
#let point(it) = if type(it) == str { breakable(it) } else [#breakable(it.sentence) #words(it.caveat)]

#let answers(it) = {
  set text(size: 8.8pt)
  set par(spacing: 0.75em)
  let rows = it.points.map(each => (
    text(size: 8.2pt, fill: muted, each.questions.dedup().join("\n")),
    {
      par[#badge(each.badge). #point(each)]
      if each.rates != none { par(text(size: 7.8pt)[*Error rates.* #words(each.rates)]) }
    },
  ))
  if it.in_brief.len() > 0 {
    let briefs = it.in_brief.map(((question, brief)) => [#text(fill: muted, question) #breakable(brief).])
    rows.push((table.cell(colspan: 2, breakable: false, text(size: 8.2pt, briefs.join([#h(6pt) ]))),))
  }
  block(breakable: it.points.len() > 3, table(
    columns: (40mm, 1fr),
    stroke: (top: hairline, bottom: hairline, x: none),
    inset: (x: 0pt, y: 5pt),
    ..rows.map(row => if row.len() == 1 { row } else { row.map(table.cell.with(breakable: false)) }).flatten(),
  ))
}

#let piece(it, marked: false) = if "place" in it and not marked {
  // The mark stays on one page with what it marks.
  let whole = once(it, piece(it, marked: true))
  if it.first { block(width: 100%, breakable: false, sticky: it.kind == "caution", whole) } else { block(sticky: it.kind == "figure", text(size: 8.2pt, whole)) }
} else if it.kind == "answers" {
  answers(it)
} else if it.kind == "heading" {
  heading(level: 4, breakable(it.text))
} else if it.kind == "paragraph" {
  let words = [#if it.lead_in != "" [*#breakable(it.lead_in)* ]#point(it.text)]
  par(if it.small { small(words) } else { words })
} else if it.kind == "caution" {
  caution(it.text)
} else if it.kind == "facts" {
  facts(it.pairs.map(((name, value)) => (name, if type(value) == str { value } else { point(value) })))
} else if it.kind == "table" {
  let cell(value) = if type(value) == dictionary { badge(value) } else { value }
  listing(it.widths.map(width => width * 1fr), it.headings, it.rows.map(row => row.map(cell)))
} else if it.kind == "register" {
  // Plain lines, many to a paragraph: as a table they would need thirty times the memory.
  set text(size: 6.8pt)
  set par(leading: 0.5em, spacing: 0.5em)
  for entries in it.entries.chunks(4) { par(entries.map(lines => lines.join("\n\u{2003}\u{2003}")).join("\n")) }
  block(above: 10pt, text(size: 9.2pt, it.after.map(piece).join()))
} else if it.kind == "listing" {
  block(below: 6pt, sticky: true, small(breakable(it.title)))
  block(width: 100%, fill: wash, inset: 6pt, clip: true, {
    par(leading: 0.45em, mono(it.lines.map(line => line.replace(" ", "\u{a0}")).join("\n"), size: 7pt))
  })
} else if it.kind == "bullets" {
  block(width: 100%, fill: wash, inset: 8pt, {
    set text(size: 8.4pt)
    block(below: 6pt, sticky: true, caps(it.text))
    list(..it.items.map(sentence-case).map(breakable))
  })
} else if it.kind == "figure" {
  pictured(it)
  if it.plain != "" { par(small(it.plain)) }
} else if it.kind == "opinion" {
  said(
    it.title,
    it.text,
    by: it.by,
    lead-in: it.lead_in,
    voice: if it.reviewer { reviewer } else { examiner },
    beside: if it.panels.len() > 0 { panels(it.panels, 1, 62mm) },
  )
} else if it.kind == "together" {
  let above = if it.blocks.first().kind == "heading" { 15pt } else { 10pt }
  block(width: 100%, breakable: false, above: above, it.blocks.map(piece).join())
} else if it.kind == "attachment" {
  pdf.attach(it.name, asset(it.file), relationship: "data", mime-type: it.media, description: it.description)
}

#let blocks(all) = all.map(piece).join()
