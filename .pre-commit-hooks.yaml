- id: spawnworker-check
  name: Check Spawnworker game files
  description: Fails if a game file has an error. Set `files` to match yours.
  entry: spawnworker check
  language: python
  files: (^|[./])game\.(ya?ml|json)$
