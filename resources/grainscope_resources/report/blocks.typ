// The pieces of grainscope.report.blocks.

#import "style.typ": *

#let piece(it) = if it.kind == "heading" {
  heading(level: 3, breakable(it.text))
} else if it.kind == "paragraph" {
  let words = [#if it.lead_in != "" [*#breakable(it.lead_in)* ]#breakable(it.text)]
  par(if it.small { small(words) } else { words })
} else if it.kind == "caution" {
  caution(it.text)
} else if it.kind == "facts" {
  facts(it.pairs)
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
  block(width: 100%, fill: wash, inset: 8pt, breakable: it.items.len() > 12, {
    set text(size: 8.4pt)
    block(below: 6pt, sticky: true, caps(it.title))
    list(..it.items.map(sentence-case).map(breakable))
  })
} else if it.kind == "figure" {
  plate(it.panels, it.caption, columns: it.columns, tallest: if it.columns < 3 { 76mm } else { 56mm })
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
