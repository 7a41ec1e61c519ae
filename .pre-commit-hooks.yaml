- id: jvet-check
  name: jvet check
  description: Check the JVM options in scripts, images, manifests and build files
  entry: jvet check .
  language: golang
  pass_filenames: false # a change to one file can break the launch in another
