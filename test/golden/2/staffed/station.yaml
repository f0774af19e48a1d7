station: line1
recipe: weave
mode: triggered
source:
  type: folder
  path: nothing
