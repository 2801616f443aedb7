"""The print in a picture, in any script: its glyphs, words and lines, and which glyphs look alike."""
