#import "style.typ": *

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
  ("Linked region", [The part of the same photo that a region repeats, or from which it differs.]),
  ("Mask", [A picture that marks the regions found.]),
  ("Metadata", [Text stored in a file beside the picture, such as the camera's model and the time on its clock.]),
  ("Noise residual", [The fine grain that is left when a smoothed copy is taken away from a photo.]),
  ("Run", [One analysis of one exhibit. Every run is kept, those that failed or were cancelled too.]),
  ("Threshold", [
    The value that a measurement must pass to count as a finding. It is fixed in the software. How far a region
    passes it is not a probability.
  ]),
)

#let appendices(data) = [
  #counter(heading).update(0)
  #set heading(
    numbering: (..numbers) => if numbers.pos().len() == 1 { numbering("A", ..numbers) },
    supplement: [Appendix],
  )
  #show heading.where(level: 1): it => block(sticky: true)[Appendix #counter(heading).display("A"): #it.body]

  = Methods <methods>

  The tests use only the photo itself. They are not trained on other photos, and need no network.
  #if data.methods.len() == 0 [No test has been run in this case.]

  #for method in data.methods [
    === #method.title
    #method.method

    *Limits.* #method.limits
    #if not method.calibrated [This is a comparison method without a calibrated threshold. It never gives a finding.]

    #small(list(..method.references.map(breakable)))
  ]

  #if data.stages.len() > 0 [
    === The stages shown for each exhibit
    The first four follow the paper “Zero-Shot Color Image Manipulation Localization via Noise Residual Artifact
    Pattern Analysis”. They are derived from the original for this report, and decide nothing.

    #facts(data.stages, width: 36mm, size: 8.8pt, gap: 7pt)
  ]

  = Glossary

  #facts(glossary, width: 36mm, size: 8.8pt, gap: 7pt)

  = Software versions

  This report was written by Grainscope #data.software.report.

  #for analysis in data.software.analyses [
    #analysis.runs used #analysis.versions.map(pair => box(pair.join(" "))).join(", ").

  ]
  #if data.earlier.len() > 0 [
    === Earlier revisions of this report
    #listing(
      (15mm, 38mm, 13mm, 1fr),
      ("Revision", "Issued", "Status", "SHA-256"),
      data.earlier.map(row => (..row.slice(0, 3), mono(row.last(), size: 6.9pt))),
    )
  ]

  = How to reproduce the results <reproduce>

  + Ask for the hand-over bag of this case. It holds the originals, every result, all notes and the log. It is never
    redacted.
  + To check its files without Grainscope, unpack it and run \ `sha256sum -c manifest-sha256.txt`
  + To check every record against this report, run \ `grainscope case verify BAG.zip --log-hash` \
    #mono(data.log.hash, size: 8.2pt)
  + To compute every result again and list each difference, run \ `grainscope case verify BAG.zip --replay`

  Hashes must match exactly. A result counts as reproduced if its outcomes and findings are the same and its masks
  differ in at most #data.tolerance of the pixels that either marks, since another processor may round differently.
  The `result.json` of each exhibit that is set out in full is attached to this PDF. Where pictures are redacted or
  left out, it is attached without the outlines of its regions.

  Each log entry holds the hash of the one before it and of the record that it describes. Whoever holds the case could
  rewrite it and calculate all hashes anew, but the hash above would then no longer be in it. Times come from the
  examiner's computer, and names from the case details and the computer's account.

  = The case log

  #block(sticky: true)[
    The log has #data.log.count entries, and is attached in full as `log.json`.
    #if not data.log.complete [Printed here are those about the whole case and about the exhibits set out in full.]
  ]

  #listing(
    (9mm, 28mm, 12mm, 41mm, 1fr),
    ("No.", "Time (UTC)", "Local", "Who", "What"),
    data.log.entries,
    size: 7pt,
    inset: 3.2pt,
  )
  #pdf.attach(
    "log.json",
    read(data.log.file, encoding: none),
    relationship: "data",
    mime-type: "application/json",
    description: "The whole log of the case, with its hashes",
  )
]
