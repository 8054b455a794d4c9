import { shell } from './shell.js';

/** What every other part of the script uses: the plan as arrays, messages, and the start of a redis-cli. */
export const BASICS = shell`
[ -n "$BASH_VERSION" ] || { echo 'Run this script with bash.' >&2; exit 1; }
set +euxm +o posix -f
LC_ALL=C
nodes= batches= batch_count=0 total=0 open_slot=

# node NUMBER ID PORT HOST [SECOND_HOST]
node() {
  nodes+=" $1" id[$1]=$2 port[$1]=$3 host[$1]=$4 second_host[$1]=$5
  printf -v "number_of_$2" %s "$1"
}

# move FROM TO KEYS_PER_MIGRATE SLOT:BYTES...
move() {
  local n=$((batch_count++))
  batches+=" $n" source_of[n]=$1 target_of[n]=$2 keys_per_migrate[n]=$3
  shift 3
  slots_of[n]=" $*" total=$((total + $#))
}

# In a subshell, or an old bash would send what a closed terminal refused to the next redis-cli.
say() { (printf '%s\n' "$*") 2>/dev/null; }

fail() {
  say "$*" >&2
  if [ -n "$open_slot" ]; then
    say "Slot $open_slot is half moved. It loses no key and clients can use it. Run this script again to finish it." >&2
  elif [ -z "$has_begun" ]; then
    say 'Nothing was changed.' >&2
  fi
  exit 1
}

stop_if_asked() {
  if [ -e "$folder/stop" ] || ! kill -0 $$ 2>/dev/null; then fail 'Stopped. Run this script again to go on.'; fi
}

# start_cli NODE INPUT OUTPUT. It gets a process group of its own, since Ctrl-C would end it.
start_cli() {
  set -m
  "$cli" "\${cli_flags[@]}" --no-raw -h "\${host[$1]}" -p "\${port[$1]}" <"$2" >"$3" 2>&1 3>&- 4>&- 5>&- 6>&- &
  set +m
  cli_pid[$1]=$!
  disown $!
}
`;
