import { shell } from './shell.js';

/** The order of the work, and the handling of signals. */
export const RUN = shell`
work() {
  local batch
  settle epochs
  check_plan
  say "Slots to move: $left of $total."
  for batch in $open_batches; do finish_open_slots "$batch"; done
  nodes_agree slots || settle slots
  choose_method
  for batch in $batches; do
    check_open_slots
    sort_slots "$batch"
    [ -n "$waiting" ] || continue
    stop_if_asked
    check_room "$to" "$waiting_bytes"
    say "Moving $waiting_count from \${name[from]} to \${name[to]}."
    [ "$method" = none ] || move_atomically "$batch"
    [ -z "$waiting" ] || move_by_steps "$batch"
  done
  check_plan
  ((left == 0)) || fail "Slots not at their targets: $left. Something else is moving slots too."
  say 'Every move is done.'
  : >"$folder/done"
}

# The worker ignores signals, so none cuts a step short. It looks for the file "stop" between slots.
main() {
  local n worker status=1
  has_begun= is_job_running=
  cli=$(type -P redis-cli || type -P valkey-cli) || fail 'Put redis-cli or valkey-cli on PATH.'
  REDISCLI_AUTH=\${REDISCLI_AUTH:-$VALKEYCLI_AUTH}
  unset VALKEYCLI_AUTH
  if [ -n "$REDISCLI_AUTH" ]; then export REDISCLI_AUTH; else unset REDISCLI_AUTH; fi
  if [ -n "$REDISCLI_USER" ]; then
    [ -n "$REDISCLI_AUTH" ] || fail 'REDISCLI_USER needs a password in REDISCLI_AUTH.'
    cli_flags+=(--user "$REDISCLI_USER")
  fi
  for n in $nodes; do
    if [[ \${host[n]} = *:* ]]; then name[n]="[\${host[n]}]:\${port[n]}"; else name[n]=\${host[n]}:\${port[n]}; fi
  done
  folder=$(mktemp -d "\${TMPDIR:-/tmp}/slot-moves.XXXXXX") || fail 'Cannot make a temporary folder.'
  trap ': >"$folder/stop"; say "Stopping after the move under way. Ctrl-\\ stops at once." >&2' INT TERM HUP
  trap 'kill -KILL $worker; say "A slot may be open. Run this script again to go on." >&2' QUIT
  (
    trap '' INT TERM HUP PIPE
    trap 'kill -0 $$ 2>/dev/null || rm -rf "$folder"' EXIT
    work
  ) </dev/null &
  worker=$!
  while kill -0 $worker 2>/dev/null; do wait $worker; done
  if [ -e "$folder/done" ]; then status=0; fi
  trap '' INT TERM HUP
  rm -rf "$folder"
  exit $status
}
`;
