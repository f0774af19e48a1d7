station: line1
recipe: paper
mode: web
web:
  mm_per_px: 2
source:
  type: folder
  path: nothing
