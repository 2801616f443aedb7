#import "style.typ": *
#import "blocks.typ": blocks

#let glossary = (
  ("95% interval", [The range of true rates that the counts are consistent with. Few photos give a wide range.]),
  ("Colour-filter pattern", [
    Most cameras measure one colour at each pixel and calculate the other two. That leaves a faint, regular pattern.
  ]),
  ("Condition", [What a file has been through, such as compression or resizing. It is never itself a finding.]),
  ("Content Credentials", [A signed statement of a file's origin that some cameras and programs add (C2PA).]),
  ("Correlation", [How closely two sets of numbers rise and fall together: 1 is perfectly, 0 is not at all.]),
  ("Finding", [A region that passed a test's threshold. It is an observation, not an opinion.]),
  ("Hash (SHA-256)", [A number calculated from every byte of a file. Any change to the file changes it.]),
  ("JPEG", [The usual way to compress photos. It works on squares of 8 by 8 pixels, and loses some detail.]),
  ("Layer", [A map of one measurement over the photo.]),
  ("Lead", [A sign too weak to be a finding. It is printed only where the examiner adopts it, with a reason.]),
  ("Linked region", [The part of the same photo that a region repeats, or from which it differs.]),
  ("Mask", [A picture that marks the regions found.]),
  ("Metadata", [Text stored in a file beside the picture, such as the camera's model and the time on its clock.]),
  ("Noise residual", [The fine grain that is left when a smoothed copy is taken away from a photo.]),
  ("Rarity", [
    How many untouched photos in a like condition showed anything as strong. It is a count, and not the probability
    that a photo was altered.
  ]),
  ("Run", [One analysis of one exhibit. Every run is kept, those that failed or were cancelled too.]),
  ("Threshold", [
    The value that a measurement must pass to count as a finding. It is fixed in the software. How far a region
    passes it is not a probability.
  ]),
  ("Verdict", [The examiner's opinion on one exhibit, on the laboratory's scale. It is not the court's.]),
)

#let appendices(data) = [
  #counter(heading).update(0)
  #set heading(
    numbering: (..numbers) => if numbers.pos().len() == 1 { numbering("A", ..numbers) },
    supplement: [Appendix],
  )
  #show heading.where(level: 1): it => block(sticky: true)[Appendix #counter(heading).display("A"): #it.body]

  = Methods <methods>

  #block(sticky: true)[
    The tests measure the photo itself, and use no neural network. Their thresholds were set beforehand, on other photos
    of known history. #if data.methods.len() == 0 [No test has been run in this case.]
    #if data.software.other_releases.len() > 0 [
      They are described as they are in Grainscope #data.software.report; some runs were made by
      #data.software.other_releases.join(", ").
    ]
  ]
  #blocks(data.methods)

  #if data.stages.len() > 0 [
    === The stages that are shown
    The first four follow the paper “Zero-Shot Color Image Manipulation Localization via Noise Residual Artifact
    Pattern Analysis”. They are derived from the original for this report, and decide nothing.

    #facts(data.stages, width: 36mm, size: 8.8pt, gap: 7pt)
  ]

  = Glossary

  #let terms = (glossary + data.glossary).dedup(key: array.first).sorted(key: pair => lower(pair.first()))
  #facts(terms, width: 36mm, size: 8.8pt, gap: 7pt)

  = Software versions

  This report was written by Grainscope #data.software.report.

  #for analysis in data.software.analyses [
    #analysis.runs used #analysis.versions.map(pair => box(pair.join(" "))).join(", ").

  ]
  #if data.software.earlier.len() > 0 [
    === Earlier revisions of this report
    #listing(
      (15mm, 38mm, 13mm, 1fr),
      ("Revision", "Issued", "Status", "SHA-256"),
      data.software.earlier.map(row => (..row.slice(0, 3), mono(row.last(), size: 6.9pt))),
    )
  ]

  = The case log

  #block(sticky: true)[
    The log has #data.log.count entries, and is attached in full as `log.json`.
    #if not data.log.complete [Printed here are those about the whole case and about the exhibits set out in full.]
    #if not data.edition.accounts [
      Computer accounts are left out of both, so the entries' hashes can be checked only in the case itself.
    ]
  ]

  #for remark in data.edition.remarks { caution(remark) }
  #if data.log.rows.len() > 0 {
    let headings = ("No.", "Time (UTC)", "Local", "Who", "What")
    listing((12mm, 28mm, 12mm, 33mm, 1fr), headings, data.log.rows, size: 7pt, inset: 3.2pt)
  }
  #blocks(data.log.blocks)

  #if data.lists.any(each => each.kind != "attachment") [= Lists of files <lists>]
  #blocks(data.lists)

  // In one piece, so that the last page is never nearly empty.
  #block(breakable: false, above: 24pt)[
    = How to reproduce the results <reproduce>

    + Ask for the hand-over bag of this case. It holds the originals, every result, all notes and the log. It is never
      redacted.
    + To check its files without Grainscope, unpack it and run \ `sha256sum -c manifest-sha256.txt`
    + To check every record against this report, run \ `grainscope case verify BAG.zip --log-hash` \
      #mono(data.log.hash, size: 8.2pt)
    + To compute every result again and list each difference, run \ `grainscope case verify BAG.zip --replay`

    Hashes must match exactly. A result counts as reproduced if its outcomes and findings are the same and its masks
    differ in at most #data.tolerance of the pixels that either marks, since another processor may round differently.
    Attached to this PDF are the list of exhibits, the log, and the `result.json` of each exhibit that is set out in
    full, with any leads that were not adopted. Where pictures are redacted or left out, it has no outlines.

    Each log entry holds the hash of the one before it and of the record that it describes. Whoever holds the case could
    rewrite it and calculate all hashes anew, but the hash above would then no longer be in it. That hash vouches for
    nothing after entry #data.log.count. Times come from the examiner's computer. Names are those under which people
    chose to work: the software does not verify them.

    #align(center, small[End of the report])
  ]
]
