import { shell } from './shell.js';

/** The documented steps for one slot. Each of them can be taken twice, which is what lets a run resume. */
export const STEPS = shell`
escaped() { printf '"%s"' "$(printf %s "$1" | od -An -v -tx1 | tr -d ' \n' | sed 's/../\\x&/g')"; }

connect_pair() {
  local address=address_\${from}_$to login=
  connect $SOURCE "$from"
  connect $TARGET "$to"
  if [ -n "$REDISCLI_AUTH" ]; then login="AUTH\${REDISCLI_USER:+2 $(escaped "$REDISCLI_USER")} $(escaped "$REDISCLI_AUTH")"; fi
  # The source dials the target at the address that it knows, which need not be the one that we dial.
  migrate="MIGRATE \${!address} \"\"" migrate_login=$login
}

use_database() {
  [ "$1" = "\${database[SOURCE]}" ] || order $SOURCE "SELECT $1"
  database[SOURCE]=$1
}

# Shows that the steps will work before a slot is opened. It changes nothing: the target answers the copy with MOVED.
rehearse() {
  local side entry db
  for side in $SOURCE $TARGET; do
    ask "$side" 'CLUSTER SETSLOT 0 rehearsal'
    [[ $reply = *'Invalid CLUSTER SETSLOT action'* ]] || refused "$side" 'CLUSTER SETSLOT'
  done
  ask_list $SOURCE 'INFO keyspace'
  for db in $list; do
    use_database "$db"
    for entry in \${slots_of[$1]}; do
      [[ "$waiting " = *" \${entry%:*} "* ]] || continue
      # A large key would stall the source twice.
      ((keys_per_migrate[$1] > 1 || \${entry#*:} < 16777216)) || continue
      ask_list $SOURCE "CLUSTER GETKEYSINSLOT \${entry%:*} 1"
      [ -n "$list" ] || continue
      ask $SOURCE "$migrate $db 5000 COPY $migrate_login KEYS$list"
      case $reply in
        *'replied with error: MOVED '*) break ;;
        NOKEY) ;;
        *) refused $SOURCE "a trial of MIGRATE to \${name[to]}" ;;
      esac
    done
  done
}

# redis-cli prints a key in the quoted form that it also reads, so any name passes as it is.
# REPLACE: a MIGRATE that timed out leaves a key on both nodes, and clients go on using the source's.
move_keys() {
  local db
  ask_list $SOURCE 'INFO keyspace'
  for db in $list; do
    use_database "$db"
    while ask_list $SOURCE "CLUSTER GETKEYSINSLOT $1 $2"; [ -n "$list" ]; do
      ask $SOURCE "$migrate $db 60000 REPLACE $migrate_login KEYS$list"
      [[ $reply = OK || $reply = NOKEY ]] || refused $SOURCE "MIGRATE to \${name[to]}"
    done
  done
}

# The target goes first and tells the cluster. A source that lost its last slot may be a replica by then.
close_slot() {
  has_begun=yes open_slot=$1
  order $TARGET "CLUSTER SETSLOT $1 NODE \${id[to]}"
  ask $SOURCE "CLUSTER SETSLOT $1 NODE \${id[to]}"
  [[ $reply = OK || $reply = *'SETSLOT only with'* ]] || refused $SOURCE "CLUSTER SETSLOT $1 NODE"
  open_slot= left=$((left - 1))
}

# move_slot SLOT KEYS_PER_MIGRATE
move_slot() {
  order $TARGET "CLUSTER SETSLOT $1 IMPORTING \${id[from]}"
  has_begun=yes open_slot=$1
  order $SOURCE "CLUSTER SETSLOT $1 MIGRATING \${id[to]}"
  move_keys "$1" "$2"
  close_slot "$1"
}

finish_open_slots() {
  local slot
  sort_slots "$1"
  say "Finishing the open slots$half_moved$unclosed."
  connect_pair
  for slot in $unclosed; do close_slot "$slot"; done
  for slot in $half_moved; do move_slot "$slot" "\${keys_per_migrate[$1]}"; done
  settle epochs
}

move_by_steps() {
  local slot told=$SECONDS
  connect_pair
  rehearse "$1"
  for slot in $waiting; do
    stop_if_asked
    move_slot "$slot" "\${keys_per_migrate[$1]}"
    if ((SECONDS >= told + 10)); then told=$SECONDS && say "Slots left: $left."; fi
  done
  settle slots
}
`;
