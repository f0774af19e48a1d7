station: line1
source:
  type: folder
  path: nothing
