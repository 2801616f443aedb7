// The annex, which the other side's expert reads.

#import "style.typ": *
#import "blocks.typ": blocks

#let annex(own) = [
  #let (edition, received) = (data.edition, own.received)
  #set heading(supplement: [Annex])

  = What was received <received>

  The case holds #data.total. Each was copied in byte for byte, unless the case records it as rebuilt, like a frame
  of a video. Its SHA-256 hash was measured then and again for this report. Equal hashes say nothing about what happened to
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

  #block(sticky: true, if own.chapters.len() == 0 [No exhibit is set out in full.] else [
    Positions are in pixels of the upright photo, from its top left corner. Close-ups are stored without loss. A
    region's rarity is a count, and not the probability that the photo was altered. @reliability gives the error rates.
    #if not edition.gps [GPS positions are not printed.]
  ])

  #for entry in own.chapters {
    exhibit-heading(entry, "annex")
    blocks(entry.blocks)
    current-exhibit.update(none)
  }

  #if own.whole_case.len() > 0 [
    == Across the exhibits
    #blocks(own.whole_case)
  ]

  = Reliability <reliability>

  #block(sticky: true)[
    How often a test is wrong depends on what a photo has been through, so the rates are given for each condition met in
    this case, as they stood when the runs were made.
    “Edits found” are among photos known to be edited. Counts are of source photos, not of copies derived from them. The
    rates hold for the default settings. An untouched
    photo that a test could not be applied to is left out of its false alarms; an edited one counts as missed. A
    region's rarity is counted over like conditions together, so its total can be larger than those below.
  ]
  #blocks(own.reliability)

  = Methods <methods>

  #block(sticky: true)[
    The tests use no neural network. Their thresholds were fixed before this case, on trial photos that were also in view
    while the tests were designed.
    #if own.software.other_releases.len() > 0 [
      They are described as they are in Grainscope #own.software.report; some runs were made by
      #own.software.other_releases.join(", ").
    ]
  ]
  #blocks(own.methods)

  = Glossary

  #facts(own.glossary, width: 36mm, size: 8.8pt, gap: 7pt)

  = Software versions

  This report was written by Grainscope #own.software.report.

  #for analysis in own.software.analyses [
    #analysis.runs used #analysis.versions.map(pair => box(pair.join(" "))).join(", ").

  ]
  #if own.software.earlier.len() > 0 [
    === Earlier revisions of this report
    #listing(
      (15mm, 38mm, 13mm, 1fr),
      ("Revision", "Issued", "Status", "SHA-256"),
      own.software.earlier.map(row => (..row.slice(0, 3), mono(row.last(), size: 6.9pt))),
    )
  ]

  = The case log

  #block(sticky: true)[
    The log has #data.head.first() entries, and is attached in full as `log.json`.
    #if not own.log.complete [Printed here are those about the whole case and about the exhibits set out in full.]
    #if not edition.accounts [
      Computer accounts are left out of both, so the entries' hashes can be checked only in the case itself.
    ]
  ]

  #for remark in edition.remarks { caution(remark) }
  #if own.log.rows.len() > 0 {
    let headings = ("No.", "Time (UTC)", "Local", "Who", "What")
    listing((12mm, 28mm, 12mm, 33mm, 1fr), headings, own.log.rows, size: 7pt, inset: 3.2pt)
  }
  #blocks(own.log.blocks)

  #if own.lists.any(each => each.kind != "attachment") [= Lists of files <lists>]
  #blocks(own.lists)

  // In one piece, so that the last page is never nearly empty.
  #block(breakable: false, above: 24pt)[
    = How to reproduce the results <reproduce>

    + Ask for the hand-over bag of this case. It holds the originals, every result, all notes and the log. It is never
      redacted.
    + To check its files without Grainscope, unpack it and run \ `sha256sum -c manifest-sha256.txt`
    + To check every record against this report, run \ `grainscope case verify BAG.zip --log-hash` \
      #mono(data.head.last(), size: 8.2pt)
    + To compute every result again and list each difference, run \ `grainscope case verify BAG.zip --replay`

    Hashes must match exactly. A result counts as reproduced if its outcomes and findings are the same and its masks
    differ in at most #own.tolerance of the pixels that either marks, since another processor may round differently.
    Attached to this PDF are the list of exhibits, the log, and the `result.json` of each exhibit that is set out in
    full, with any leads that were not adopted. Where pictures are redacted or left out, it has no outlines.

    Each log entry holds the hash of the one before it and of the record that it describes. Whoever holds the case could
    rewrite it and calculate all hashes anew, but the hash above would then no longer be in it. That hash vouches for
    nothing after entry #data.head.first(). Times come from the examiner's computer. Names are those under which people
    chose to work: the software does not verify them.

    #align(center, small[End of the report])
  ]
]
