# The server is the benchmark's own program, whose path is known only at run time.
type: provider
mcp:
  command: sh
  args: [-c, 'exec "$PROGRAM" --upstream']
  env: {PROGRAM: '{BENCH_PROGRAM}'}
