import { shell } from './shell.js';

/** Decides from the last look whether the cluster is the one that was planned for, and what is left to do. */
export const CHECKS = shell`
find_batch() {
  for found in $batches; do [[ \${slots_of[found]} = *" $1:"* ]] && return; done
  return 1
}

# Whether all primaries see the same config epochs, no owner shares one, and with "slots" the same owners too.
nodes_agree() {
  local n first= holder=()
  for n in $nodes; do
    [ -z "\${is_replica[n]}" ] || continue
    : "\${first:=$n}"
    [ "\${epochs_seen_by[n]}" = "\${epochs_seen_by[first]}" ] || return
    [[ $1 != slots || \${ranges_seen_by[n]} = "\${ranges_seen_by[first]}" ]] || return
    local other=\${holder[epoch[n]]}
    [[ -z $other || -z \${ranges_of[n]}\${ranges_of[other]} ]] || return
    holder[epoch[n]]=$n
  done
}

# A target picks its new epoch by those that it has heard of. With too low a one it loses the slot, and deletes its keys.
settle() {
  local looks=0 busy_looks=0 deadline=$((SECONDS + 60))
  until look; [ -z "$is_busy" ] && nodes_agree "$1"; do
    if [ -n "$failing_import" ]; then cancel_import $failing_import; fi
    is_job_running=$is_busy
    if [ -n "$is_busy" ]; then deadline=$((SECONDS + 60)); fi
    ((SECONDS < deadline)) || fail 'The primaries do not agree on who owns the slots. Check the links between them.'
    if [ -n "$is_busy" ] && ((++busy_looks == 4)); then say 'Waiting for an atomic migration to end.'; fi
    if ((++looks < 20)); then sleep 0.05; else sleep 1; fi
  done
  is_job_running=
}

# Sets $owned to those slots of batch $1 that node $2 claims. Slots and ranges are both in order.
find_owned() {
  local entry slots=\${slots_of[$1]}
  owned=' '
  set -- \${ranges_of[$2]}
  for entry in $slots; do
    while (($#)) && ((\${1#*-} < \${entry%:*})); do shift; done
    if (($#)) && ((\${1%-*} <= \${entry%:*})); then owned+="\${entry%:*} "; fi
  done
}

# Sorts the slots of batch $1: $waiting have not begun to move, $half_moved have keys to move, $unclosed have none.
sort_slots() {
  local entry slot at_source at_target
  from=\${source_of[$1]} to=\${target_of[$1]} waiting= waiting_count=0 waiting_bytes=0 half_moved= unclosed=
  find_owned "$1" "$from" && at_source=$owned
  find_owned "$1" "$to" && at_target=$owned
  for entry in \${slots_of[$1]}; do
    slot=\${entry%:*}
    if [[ \${markers[from]}\${markers[to]} = *"[$slot-"* ]]; then
      if [[ $at_source = *" $slot "* && $at_target != *" $slot "* ]]; then half_moved+=" $slot"; else unclosed+=" $slot"; fi
    elif [[ $at_target != *" $slot "* ]]; then
      [[ $at_source = *" $slot "* ]] || fail "Slot $slot is on neither \${name[from]} nor \${name[to]}. Make a new plan."
      waiting+=" $slot" waiting_count=$((waiting_count + 1)) waiting_bytes=$((waiting_bytes + \${entry#*:}))
    fi
  done
  if [[ -n $waiting$half_moved$unclosed && -n \${is_replica[to]} ]]; then
    fail "\${name[to]} is no longer a primary. Make a new plan."
  fi
}

# No third node may own a slot that is open, or finishing the move would take it from that node, keys and all.
check_open_slots() {
  local n other marker slot
  for n in $nodes; do
    for marker in \${markers[n]}; do
      slot=\${marker%%-*} slot=\${slot#?}
      find_batch "$slot" && case $n$marker in
        "\${target_of[found]}[$slot-<-"* | "\${source_of[found]}[$slot->-\${id[target_of[found]]}]") ;;
        *) false ;;
      esac || fail "Slot $slot is open on \${name[n]} for a move that is not in this plan. A new plan says what to do."
      for other in $nodes; do
        [[ $other = "\${source_of[found]}" || $other = "\${target_of[found]}" ]] && continue
        find_owned "$found" "$other"
        [[ $owned != *" $slot "* ]] || fail "Slot $slot now belongs to \${name[other]}. Make a new plan."
      done
    done
  done
}

# A full target would evict keys or refuse writes.
check_room() {
  [ -z "\${room[$1]}" ] || (($2 <= 0 || $2 <= room[$1])) ||
    fail "\${name[$1]} has no room for $(($2 / 1024)) KiB more. Raise its maxmemory, or make a new plan."
}

# An older server refuses the keys of a newer one, which would show only once a slot is open.
check_versions() {
  ((redis_version_$to >= redis_version_$from && valkey_version_$to >= valkey_version_$from)) ||
    fail "\${name[to]} runs an older or other server than \${name[from]}, and may refuse its keys. Finish the upgrade first."
}

# Sets $left to the number of slots that are not yet at their targets.
check_plan() {
  local n batch growth=()
  check_open_slots
  left=0 open_batches=
  for batch in $batches; do
    sort_slots "$batch"
    [ -z "$waiting" ] || check_versions
    set -- $half_moved $unclosed
    if (($#)); then open_batches+=" $batch"; fi
    left=$((left + waiting_count + $#))
    growth[to]=$((growth[to] + waiting_bytes)) growth[from]=$((growth[from] - waiting_bytes))
  done
  for n in $nodes; do check_room "$n" $((growth[n])); done
}
`;
