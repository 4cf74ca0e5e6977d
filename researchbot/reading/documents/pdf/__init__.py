"""PDF. PDFium gives each page's words and lines, and the layout is worked out here.

liteparse was tried for both. It scores lower on tables (docs/benchmarks.md), drops spaces in
italics and turns 10² into 102, so it only does OCR. Here every word goes to exactly one place,
so that no change can be lost.
"""
