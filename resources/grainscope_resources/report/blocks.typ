// The pieces of grainscope.report.blocks.

#import "style.typ": *

#let piece(it) = if it.kind == "heading" {
  heading(level: 3, breakable(it.text))
} else if it.kind == "paragraph" {
  let words = [#if it.lead_in != "" [*#breakable(it.lead_in)* ]#breakable(it.text)]
  par(if it.small { small(words) } else { words })
} else if it.kind == "caution" {
  block(width: 100%, stroke: 0.8pt + rgb("#b3123b"), inset: 8pt, strong(breakable(it.text)))
} else if it.kind == "facts" {
  facts(it.pairs, width: 34mm)
} else if it.kind == "table" {
  listing(it.widths.map(width => width * 1fr), it.headings, it.rows)
} else if it.kind == "register" {
  small(it.entries.map(entry => entry.join("\n")).join("\n"))
} else if it.kind == "bullets" {
  block(width: 100%, fill: wash, inset: 8pt, breakable: false, {
    set text(size: 8.4pt)
    block(below: 6pt, caps(it.title))
    list(..it.items.map(sentence-case).map(breakable))
  })
} else if it.kind == "figure" {
  plate(it.panels, it.caption, columns: it.columns, tallest: if it.columns < 3 { 80mm } else { 62mm })
} else if it.kind == "opinion" {
  examiner(it.title, it.text, by: it.by, beside: if it.panels.len() > 0 { panels(it.panels, 1, 62mm) })
}

#let blocks(all) = all.map(piece).join()
