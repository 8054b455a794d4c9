import { shell } from './shell.js';

/** Atomic migration, which the servers carry out by themselves: Redis at the target, Valkey at the source. */
export const ATOMIC = shell`
# Sets $method to the kind of atomic migration that every primary has, or to none.
choose_method() {
  local n
  method=
  for n in $nodes; do
    if [ "\${atomic[n]}" = "\${method:-\${atomic[n]}}" ]; then method=\${atomic[n]}; else method=none; fi
  done
}

cancel_import() {
  connect $TARGET "$1"
  ask $TARGET "CLUSTER MIGRATION CANCEL ID $2"
  [[ $reply = '(integer)'* ]] || refused $TARGET 'CLUSTER MIGRATION CANCEL'
  atomic_error=\${job_error[$1]}
}

# Leaves in $waiting what did not move. A migration that fails leaves its slots whole at the source.
move_atomically() {
  local slot first= last= ranges= count=$waiting_count
  for slot in $waiting; do
    if [ "$slot" != "$((last + 1))" ] || [ -z "$first" ]; then ranges+="\${first:+ $first $last}" first=$slot; fi
    last=$slot
  done
  ranges+=" $first $last" atomic_error=
  if [ "$method" = redis ]; then
    connect $TARGET "$to"
    ask $TARGET "CLUSTER MIGRATION IMPORT$ranges"
  else
    connect $SOURCE "$from"
    ask $SOURCE "CLUSTER MIGRATESLOTS SLOTSRANGE$ranges NODE \${id[to]}"
  fi
  if [[ $reply = '(error) '* ]]; then atomic_error=\${reply#(error) }; else has_begun=yes is_job_running=yes; fi
  settle slots
  sort_slots "$1"
  left=$((left - count + waiting_count))
  [ -n "$waiting" ] || return 0
  say "Atomic migration failed, so slots move one at a time: \${atomic_error:-\${job_error[from]}}"
  method=none
}
`;
