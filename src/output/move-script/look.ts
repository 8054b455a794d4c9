import { shell } from './shell.js';

/** Reads the state of every primary. Whatever goes into arithmetic has matched a pattern first. */
export const LOOK = shell`
NODE_LINE='^([0-9a-f]{40}) ([^ ]*):([0-9]+)@[^ ]* ([^ ]+) [^ ]+ [^ ]+ [^ ]+ ([0-9]+) [a-z]+([0-9 -]*)(.*)$'
VERSION_LINE='^(redis|valkey)_version:([0-9]+)[.]([0-9]+)'
MEMORY_LINE='^(used_memory|maxmemory|mem_not_counted_for_evict):([0-9]+)$'

# One line of CLUSTER NODES, as node $1 sees it.
read_node_line() {
  local field=("\${BASH_REMATCH[@]}")
  local lookup=number_of_\${field[1]} ranges=\${field[6]% }
  local n=\${!lookup}
  if [[ \${field[4]} = *myself* ]]; then
    own_id=\${field[1]} epoch[$1]=\${field[5]} ranges_of[$1]=$ranges markers[$1]=\${field[7]} is_replica[$1]=
    if [[ \${field[4]} = *slave* ]]; then is_replica[$1]=yes markers[$1]=; fi
  fi
  if [ -n "$n" ]; then
    printf -v "address_$1_$n" %s "\${field[2]} \${field[3]}"
    if [ -n "$ranges" ]; then seen_epochs[n]=$n:\${field[5]} seen_ranges[n]=$n:$ranges; fi
  elif [ -n "$ranges" ]; then
    stranger=\${field[2]}:\${field[3]}
  fi
}

# One line of the list of atomic migrations on node $1, where names and values take turns.
read_job_line() {
  local value=\${2#*\"}
  value=\${value%\"}
  case $job_field in
    id | name) job_id=$value ;;
    slots | slot_ranges) job_slot=\${value%%-*} ;;
    dest | target_node) job_target=$value ;;
    operation | state) job_state+=:$value ;;
    last_error | message)
      case $job_state in
        *:completed | *:success | *:cancel*) ;;
        :migrate:failed | :EXPORT:failed | :IMPORT:failed) job_error[$1]=\${job_error[$1]:-$value} ;;
        *)
          is_busy=yes
          find_batch "$job_slot" && [ "$job_target" = "\${id[target_of[found]]}" ] ||
            fail "\${name[$1]} takes part in a migration of slot $job_slot that is not in this plan. Wait for its end."
          # Redis would try a failed import again for ever.
          if [[ $job_state = :import:* && -n $value ]]; then failing_import="$1 $job_id" job_error[$1]=$value; fi
          ;;
      esac
      job_state=
      ;;
  esac
  job_field=$value
}

read_answers() {
  local line part=0 problem= own_id= state= stranger= seen_epochs=() seen_ranges=() job_field= job_state=
  local used_memory= maxmemory=0 mem_not_counted_for_evict=0
  job_error[$1]=
  while read -r line; do
    line=\${line%$'\r'}
    case $part:$line in
      *:PONG) part=$((part + 1)) ;;
      ?:*'AUTH failed'*) fail "\${name[$1]} refused the login. Check REDISCLI_AUTH and REDISCLI_USER." ;;
      ?:'(error) '* | ?:'Could not '* | ?:Error*) problem=\${line#(error) } ;;
      0:'(empty'* | 0:[0-9]*) atomic[$1]=redis && read_job_line "$1" "$line" ;;
      1:'(empty'* | 1:[0-9]*) atomic[$1]=valkey && read_job_line "$1" "$line" ;;
      2:cluster_state:*) state=\${line#*:} ;;
      2:cluster_slot_migration_active_trim_running:[1-9]*) is_busy=yes ;;
      2:*_version:*)
        [[ $line =~ $VERSION_LINE ]] &&
          printf -v "\${BASH_REMATCH[1]}_version_$1" %s $((BASH_REMATCH[2] * 1000 + BASH_REMATCH[3]))
        ;;
      2:*@*) [[ $line =~ $NODE_LINE ]] && read_node_line "$1" ;;
      2:*mem*) [[ $line =~ $MEMORY_LINE ]] && printf -v "\${BASH_REMATCH[1]}" %s "\${BASH_REMATCH[2]}" ;;
    esac
  done <"$folder/answers.$1"
  if [[ $problem = 'Could not connect'* && -n \${second_host[$1]} ]]; then
    host[$1]=\${second_host[$1]} second_host[$1]=
    put_questions "$1" && await_cli "$1" && read_answers "$1"
    return
  fi
  [[ $problem != NOAUTH* ]] || fail "\${name[$1]} wants a password. Export it as REDISCLI_AUTH."
  [[ -n $own_id && -n $state && -n $used_memory ]] ||
    fail "Cannot use \${name[$1]}: \${problem:-$(head -n 1 "$folder/answers.$1")}"
  [ "$own_id" = "\${id[$1]}" ] || fail "\${name[$1]} is not the node that was planned for. Make a new plan."
  [ -z "$stranger" ] || fail "$stranger has become a primary since the plan was made. Make a new plan."
  [ "$state" = ok ] || fail "\${name[$1]} says that the cluster is down. Bring it up first."
  epochs_seen_by[$1]=\${seen_epochs[*]} ranges_seen_by[$1]=\${seen_ranges[*]} room[$1]= atomic[$1]=\${atomic[$1]:-none}
  if ((maxmemory > 0)); then room[$1]=$((maxmemory - used_memory + mem_not_counted_for_evict)); fi
}

# The migrations come first: once they are seen to be over, the slots that follow are final.
put_questions() {
  {
    [[ \${atomic[$1]:-redis} != redis ]] || echo 'CLUSTER MIGRATION STATUS ALL'
    echo PING
    [[ \${atomic[$1]:-valkey} != valkey ]] || echo 'CLUSTER GETSLOTMIGRATIONS'
    printf '%s\n' PING 'CLUSTER NODES' 'CLUSTER INFO' 'INFO server' 'INFO memory'
  } >"$folder/questions.$1"
  start_cli "$1" "$folder/questions.$1" "$folder/answers.$1"
}

await_cli() {
  local deadline=$((SECONDS + 180))
  while kill -0 "\${cli_pid[$1]}" 2>/dev/null; do
    [ -n "$is_job_running" ] || stop_if_asked
    ((SECONDS < deadline)) || fail "\${name[$1]} does not answer."
    sleep 0.01
  done
}

look() {
  local n
  is_busy= failing_import=
  for n in $nodes; do put_questions "$n"; done
  for n in $nodes; do await_cli "$n" && read_answers "$n"; done
}
`;
