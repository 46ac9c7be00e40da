# A short tournament against GNU Go under gomill's ringmaster, which needs Python 2.
[ -x /usr/games/gnugo ] || apt_install gnugo
conda_env py27 python=2.7 pip
[ -x "$TOOLS/py27/bin/ringmaster" ] ||
    "$TOOLS/py27/bin/python" -m pip install --quiet gomill==0.8.3 ||
    skip "cannot install gomill"

# The ringmaster writes its games beside the control file.
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cp tests/clients/ringmaster.ctl "$folder"
KALPA="$KALPA" GNUGO=/usr/games/gnugo "$TOOLS/py27/bin/ringmaster" --quiet "$folder/ringmaster.ctl" run

# Every game must end in a count or a resignation: a forfeit is `+F`, and an unfinished game `Void`.
results=$(grep -ho 'RE\[[^]]*\]' "$folder"/ringmaster.games/*.sgf)
echo $results
[ "$(grep -cE '^RE\[[BW]\+(R|[0-9.]+)\]$' <<< "$results")" = 5 ]
