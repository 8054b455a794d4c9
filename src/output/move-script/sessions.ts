import { shell } from './shell.js';

/** A redis-cli that stays open to the source and one to the target, since a process for each command is slow. */
export const SESSIONS = shell`
# Commands go to descriptor SOURCE or TARGET, and replies come from the next one.
SOURCE=3 TARGET=5 sessions=0

connect() {
  local pipe=$folder/session.$((sessions++))
  mkfifo "$pipe.in" "$pipe.out" || fail "Cannot make a pipe in $folder."
  start_cli "$2" "$pipe.in" "$pipe.out"
  eval "exec $1>&- $(($1 + 1))<&-; exec $1>\"\$pipe.in\" $(($1 + 1))<\"\$pipe.out\""
  peer[$1]=\${name[$2]} database[$1]=0
}

# Sets $reply to the next line that is not the time a slow command took.
hear() {
  while read -r -t 300 -u $(($1 + 1)) reply; do [[ $reply = \([0-9]*s\) ]] || return 0; done
  fail "\${peer[$1]} does not answer."
}

# Commands go through a pipe, so the password in MIGRATE is in no list of processes.
ask() {
  printf '%s\n' "$2" >&"$1"
  hear "$1"
}

# The error for an unknown command ends in its arguments, which may hold the password.
refused() {
  reply=\${reply#(error) }
  fail "\${peer[$1]} failed at $2: \${reply%%with args*}"
}

order() {
  ask "$1" "$2"
  [ "$reply" = OK ] || refused "$1" "$2"
}

# Sets $list to the quoted items of a reply, or to the databases in it. PONG marks its end.
ask_list() {
  list=
  ask "$1" "$2"$'\nPING'
  until [ "$reply" = PONG ]; do
    case $reply in
      [0-9]*') "'*) list+=" \${reply#*) }" ;;
      db[0-9]*:*) reply=\${reply%%:*} list+=" \${reply#db}" ;;
      '(empty'* | \([0-9]*s\) | '# Keyspace'* | $'\r' | '') ;;
      *) refused "$1" "$2" ;;
    esac
    # The rest has arrived already, and a time limit makes bash read at half the speed.
    read -r -u $(($1 + 1)) reply || fail "\${peer[$1]} does not answer."
  done
}
`;
