// The look of the report, and the parts from which its sections are made.

#let ink = rgb("#1b2430")
#let accent = rgb("#1f3a5f")
#let muted = rgb("#586373")
#let hairline = 0.4pt + rgb("#c3cad4")
#let wash = rgb("#f1f4f8")
#let alarm = rgb("#b3123b")
// The two voices differ in their rule as well as their colour, so they survive a photocopier.
#let examiner = (ink: rgb("#7a5200"), fill: rgb("#fdf8ec"), rule: rgb("#c8921a"), dash: "solid")
#let reviewer = (ink: rgb("#463a7a"), fill: rgb("#f1effa"), rule: rgb("#7566b8"), dash: "densely-dotted")

#let other-scripts = (
  "Noto Sans Arabic", "Noto Sans Hebrew", "Noto Sans Devanagari", "Noto Sans Thai", "Droid Sans Fallback",
  "Noto Emoji",
)
#let sans = ("Noto Sans", ..other-scripts, "Noto Sans Mono", "Noto Serif")
#let serif = ("Noto Serif", ..sans)

#let asset(name) = bytes(sys.inputs.at(name))
#let data = json(asset("content"))
#let page-of(name) = context link(label(name), str(locate(label(name)).page()))
#let small(body) = text(size: 7.6pt, fill: muted, body)
#let caps(body, fill: muted) = text(size: 6.8pt, weight: "bold", tracking: 0.06em, fill: fill, upper(body))
#let mono(body, size: 7.4pt) = text(font: ("Noto Sans Mono", ..sans), size: size, body)
#let sentence-case(words) = if words == "" { words } else {
  upper(words.clusters().first()) + words.clusters().slice(1).join()
}

// A long name or path without spaces may break anywhere. Empty boxes allow that, and add no character to the text.
#let breakable(words, from: 26) = {
  show regex("[!-~\p{Latin}\p{Greek}\p{Cyrillic}]{" + str(from) + ",}"): long => {
    long.text.clusters().chunks(4).map(chunk => chunk.join()).join(box())
  }
  words
}

// An outcome has a shape and a word as well as a colour, so it survives a photocopier.
#let badge(outcome) = {
  let colour = (inconsistent: alarm, failed: rgb("#8a4b00"), found: accent, nothing_found: accent).at(outcome.key, default: muted)
  let shape = if outcome.key == "inconsistent" {
    polygon(fill: colour, (0em, 0.68em), (0.38em, 0em), (0.76em, 0.68em))
  } else if outcome.key == "found" {
    polygon(fill: colour, (0em, 0.36em), (0.36em, 0em), (0.72em, 0.36em), (0.36em, 0.72em))
  } else if outcome.key == "nothing_found" {
    circle(radius: 0.33em, fill: colour)
  } else if outcome.key == "failed" {
    square(size: 0.62em, fill: colour)
  } else {
    circle(radius: 0.3em, stroke: 0.7pt + colour)
  }
  text(fill: colour, weight: "bold")[#box(width: 1.1em, shape)#breakable(sentence-case(outcome.words))]
}

#let paragraphs(words) = for paragraph in words.split(regex("\n\s*\n")) { par(breakable(paragraph)) }

// A person's words. Nothing that the software wrote is ever set this way.
#let said(title, words, by: "", lead-in: "", voice: examiner, beside: none) = block(
  width: 100%,
  fill: voice.fill,
  stroke: (left: (paint: voice.rule, thickness: 2.2pt, dash: voice.dash)),
  inset: (x: 10pt, y: 8pt),
  breakable: words.len() > 600 or words.matches("\n").len() > 10,
  {
    block(sticky: true, below: 7pt, text(size: 7.8pt, weight: "bold", fill: voice.ink, breakable(title)))
    let body = {
      if lead-in != "" { block(sticky: true, text(size: 11pt, weight: "bold", breakable(lead-in))) }
      if words != "" { text(font: serif, size: 9.8pt, paragraphs(words)) }
      if by != "" { block(above: 7pt, small(breakable(by))) }
    }
    if beside == none { body } else { grid(columns: (1.25fr, 1fr), column-gutter: 10pt, beside, body) }
  },
)

#let caution(words) = block(width: 100%, stroke: 0.8pt + alarm, inset: 8pt, sticky: true, strong(breakable(words)))

#let listing(columns, headings, rows, size: 8.2pt, inset: 4.5pt) = {
  set text(size: size)
  table(
    columns: columns,
    stroke: (_, y) => (bottom: if y == 0 { 0.8pt + accent } else { hairline }),
    inset: (x: 4pt, y: inset),
    table.header(..headings.map(caps)),
    ..rows.flatten().map(cell => table.cell(breakable: false, if type(cell) == str { breakable(cell) } else { cell })),
  )
}

#let fact(value) = if type(value) != str { value } else if value.match(regex("^[0-9a-f]{64}$")) == none {
  breakable(value)
} else { mono(value, size: 0.9em) }

#let facts(pairs, width: 30mm, size: 8.4pt, gap: 6pt) = {
  set text(size: size)
  grid(
    columns: (width, 1fr),
    row-gutter: gap,
    column-gutter: 6pt,
    ..pairs.map(((name, value)) => (text(fill: muted, name), fact(value))).flatten(),
  )
}

#let legend(entry) = {
  set text(size: 6.6pt, fill: muted)
  if entry.colours.len() == 1 {
    box[#box(square(size: 5.5pt, fill: rgb(entry.colours.first()))) #entry.text#h(8pt)]
  } else {
    block(width: 100%, spacing: 3pt, stack(
      spacing: 2.5pt,
      rect(width: 100%, height: 4.5pt, stroke: hairline, fill: gradient.linear(..entry.colours.map(rgb), space: rgb)),
      grid(columns: (auto, 1fr, auto), entry.low, align(center, entry.text), entry.high),
    ))
  }
}

#let picture(panel, width, height) = box(width: width, height: height, clip: true, stroke: hairline, {
  let fill(name, ..more) = place(image(asset(name), format: "svg", width: width, height: height, fit: "stretch", ..more))
  fill(panel.picture, alt: panel.title)
  if panel.outlines != none { fill(panel.outlines, alt: "Outlines") }
  for label in panel.labels {
    place(
      dx: calc.max(0pt, calc.min(width - 13pt, label.x * width - 9pt)),
      dy: calc.max(0pt, calc.min(height - 10pt, label.y * height - 9pt)),
      box(fill: rgb(label.colour).darken(22%), stroke: 0.5pt + white, inset: 2.2pt, radius: 1.5pt)[
        #text(size: 7pt, weight: "bold", fill: white, label.text)
      ],
    )
  }
})

// Panels side by side. The pictures of a row share one height, so that their titles and legends line up.
#let panels(all, columns, tallest) = layout(space => {
  let gap = 9pt
  let cell = (space.width - gap * (columns - 1)) / columns
  for row in all.chunks(columns) {
    let height = calc.min(tallest, calc.max(..row.map(panel => cell / panel.aspect)))
    block(breakable: false, spacing: 10pt, grid(
      columns: (cell,) * columns,
      column-gutter: gap,
      row-gutter: 4.5pt,
      ..row.map(panel => {
        let width = calc.min(cell, height * panel.aspect)
        align(left + horizon, picture(panel, calc.max(width, 3pt), calc.max(width / panel.aspect, 3pt)))
      }),
      ..range(columns - row.len()).map(_ => none),
      ..row.map(panel => block(width: calc.min(cell, calc.max(42mm, height * panel.aspect)), {
        set par(leading: 3.5pt, spacing: 4pt)
        par(text(size: 7.4pt, panel.title))
        panel.legends.map(legend).join()
      })),
    ))
  }
})

// The caption of a single panel stands beside it, unless that is to have the page's whole width.
#let pictured(it) = if it.panels.len() > 0 {
  let compact = it.at("compact", default: false)
  let beside = it.panels.len() == 1 and it.columns > 1
  let columns = if beside or it.columns == 1 { 1 } else if compact { 3 } else { it.columns }
  let tallest = if it.columns == 1 { 76mm } else if compact { 44mm } else if columns == 2 { 70mm } else { 54mm }
  show figure: whole => if beside { grid(columns: (1fr, 1.3fr), column-gutter: 9pt, whole.body, whole.caption) } else { whole }
  figure(kind: image, caption: breakable(it.caption), gap: 7pt, align(left, panels(it.panels, columns, tallest)))
}

#let exhibit-heading(entry, name) = block(width: 100%, stroke: (top: 1.2pt + accent), inset: (top: 9pt), above: 20pt, sticky: true)[
  #heading(level: 3)[Exhibit #entry.label: #breakable(entry.name)] #label(name + "-" + entry.label)
  #state("exhibit").update(entry.label)
]

// The statement and the annex. Their sections are numbered by this pattern.
#let part(title, pattern, body) = {
  counter(heading).update(0)
  heading(level: 1, numbering: none, title)
  set heading(offset: 1, numbering: (_, ..numbers) => if numbers.pos().len() < 3 { numbering(pattern, ..numbers) })
  body
}

#let current-exhibit = state("exhibit")
#let opens-with-a-heading() = query(heading.where(level: 2).or(heading.where(level: 3))).any(each => (
  each.location().page() == here().page() and each.location().position().y < 32mm
))

#let report(body) = {
  let reference = if data.case.number == "" { "Image examination report" } else { "Case " + data.case.number }
  let status = if data.edition.final { "Final" } else { "Draft" }
  set document(title: reference + ", revision " + str(data.edition.revision), author: data.case.examiner)
  // By this a read-only case knows its own draft again, and may replace it.
  set document(keywords: "Unrecorded draft at log hash " + data.head.last()) if not data.edition.recorded
  set text(font: sans, size: 9.2pt, fill: ink, lang: "en", region: "gb", ligatures: false, hyphenate: false)
  set par(leading: 0.62em, spacing: 0.95em)
  set page(
    paper: data.edition.paper,
    margin: (x: 21mm, top: 25mm, bottom: 22mm),
    header: context if here().page() > 1 {
      grid(
        columns: (1fr, auto),
        inset: (bottom: 5pt),
        stroke: (bottom: hairline),
        small[
          #if reference.clusters().len() > 70 { reference.clusters().slice(0, 70).join() + "…" } else { reference }
          #if current-exhibit.get() != none and not opens-with-a-heading() [· Exhibit #current-exhibit.get(), continued]
        ],
        small[Revision #data.edition.revision #h(6pt) #caps(status, fill: if data.edition.final { accent } else { alarm })],
      )
    },
    footer: context grid(
      columns: (1fr, auto),
      small[Image examination report #if not data.edition.final [· Draft, not finalised by the examiner]],
      small[Page #here().page() of #counter(page).final().first()],
    ),
  )
  show heading: set text(fill: accent)
  show heading.where(level: 1): it => block(below: 0pt, sticky: true, text(size: 20pt, it.body))
  show heading.where(level: 2): set text(size: 14pt)
  show heading.where(level: 2): set block(above: 20pt, below: 11pt)
  show heading.where(level: 3): set text(size: 11.5pt)
  show heading.where(level: 3): set block(above: 16pt, below: 10pt)
  show heading.where(level: 4): it => block(above: 15pt, below: 8pt, sticky: true, text(size: 9.6pt, it.body))
  show figure.caption: it => block(width: 100%, align(left, text(size: 8.2pt)[
    #text(weight: "bold")[Figure #context it.counter.display().] #it.body
  ]))
  show figure: set block(spacing: 11pt)
  show raw: it => mono(it.text, size: 8.2pt)
  set list(indent: 2pt, spacing: 0.62em)
  body
}
