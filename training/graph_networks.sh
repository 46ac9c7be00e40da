#!/usr/bin/env bash
# Makes the built-in graph networks from nothing: `training/graph_networks.sh KALPA TEACHER FOLDER`.
# TEACHER is KataGo's b10c128. FOLDER holds the work, and the same command goes on after a stop.
# The minutes are for two cores.
set -euo pipefail
[ $# = 3 ] || { sed -n '2,4s/^# //p' "$0" >&2; exit 2; }
kalpa=$1 teacher=$2 folder=$3
mkdir -p "$folder"

# stage NAME FROM MINUTES RATE RULES...
stage() {
    local out="$folder/$1.kalpa" from=$2 minutes=$3 rate=$4
    shift 4
    [ -e "$out.done" ] && return
    [ "$from" = none ] || from="$folder/$from.kalpa"
    "$kalpa" learn "${@/#/--rules=}" ${teacher:+--teacher "$teacher"} --from "$from" --minutes "$minutes" --rate "$rate" \
        --visits "${visits:-16}" --memory 4000 --seed 1 --out "$out"
    touch "$out.done"
}

# What a teacher knows of Go is far cheaper than self-play, and most of it carries over.
stage go none 6 0.003 'chinese board=9' 'chinese board=13' 'tromp_taylor board=7'

# A game's share grows with its distance from Go.
games=('0.15* alak' hexgo '0.8* trigo' '0.25* trigo paired=true board=hex:5' three_liberty rosette multi_hexgo
    '0.8* toroidal' progressive '1.2* progressive_atari' progressive_hexgo '0.6* keima' '0.8* dagger board=9'
    '0.15* blunt_dagger board=9' '0.15* simultaneous board=7' one_eyed capture_in_atari '0.15* no_ko board=7'
    '0.1* geneva board=7' '0.15* stoical board=7' '0.8* paper' '1.2* gonnect' hexgonnect '1.2* anchor' '1.2* medusa'
    '1.5* dots' '0.7* atari' '0.7* nogo' '0.6* killall' '0.2* go board=cube:4' '0.8* chinese board=13')
stage general_1 go 96 0.002 "${games[@]}"
stage general general_1 16 0.0008 "${games[@]}"

# A few minutes on one kind of game gain more than an hour on them all.
stage hex_1 general_1 7 0.002 '3* hexgo' trigo '0.3* multi_hexgo'
hex=('2* hexgo' '0.6* trigo' '1.6* multi_hexgo')
stage hex_2 hex_1 13 0.002 "${hex[@]}"
stage hex_3 hex_2 6 0.0007 "${hex[@]}"
stage hex hex_3 14 0.0006 "${hex[@]}"
visits=24 stage multi_hexgo hex 20 0.001 multi_hexgo
stage connect_1 general_1 6 0.002 '2* hexgonnect' gonnect
stage connect_2 connect_1 12 0.002 hexgonnect '2.5* gonnect'
stage connect_3 connect_2 7 0.002 '3* hexgonnect' gonnect
stage connect connect_3 12 0.0007 hexgonnect gonnect
stage honeycomb_1 general_1 11 0.002 three_liberty rosette '1.2* medusa'
honeycomb=(three_liberty rosette '1.2* medusa' '0.1* rosette board=honeycomb:2')
stage honeycomb_2 honeycomb_1 12 0.0007 "${honeycomb[@]}"
stage honeycomb honeycomb_2 24 0.0006 "${honeycomb[@]}"
stage medusa honeycomb 20 0.001 medusa
stage nogo general_1 5 0.002 nogo
stage series_1 general_1 8 0.002 '2* progressive' '1.2* progressive_atari' progressive_hexgo '0.7* keima'
stage series_2 series_1 12 0.002 '0.5* progressive' '1.5* progressive_atari' '1.3* progressive_hexgo' '0.2* keima'
series=(progressive '1.3* progressive_atari' '1.2* progressive_hexgo' '0.8* keima')
stage series_3 series_2 25 0.002 "${series[@]}"
stage series_4 series_3 12 0.0007 "${series[@]}"
visits=32 stage series series_4 37 0.0004 "${series[@]}"
stage anchor_1 general_1 14 0.002 anchor
stage anchor_2 anchor_1 9 0.002 anchor
stage anchor_3 anchor_2 8 0.0007 anchor
stage anchor anchor_3 19 0.0005 anchor
stage dots_1 general_1 6 0.002 dots
dots=(dots '0.35* dots board=20 setup=cross')
stage dots_2 dots_1 12 0.0015 "${dots[@]}"
stage dots dots_2 30 0.0007 "${dots[@]}"

# The teacher misjudges small boards, so self-play has the last word there.
small=('chinese board=7' 'chinese board=6' 'chinese board=5' 'go board=4')
teacher='' stage small_1 general_1 4 0.002 "${small[@]}"
teacher='' stage small small_1 6 0.0008 "${small[@]}"

# Go's close kin need more of Go itself first, on the large board too.
stage more_go general_1 11 0.002 'chinese board=9' '1.5* chinese board=13' '1.5* chinese'
stage kin_1 more_go 19 0.002 '1.5* one_eyed' '1.2* paper' toroidal '0.6* killall' '0.7* chinese'
# A dagger's worth is the difference between two games, so this network must keep ordinary Go.
stage kin_2 kin_1 6 0.002 '2* dagger board=9' '1.5* dagger' '0.3* blunt_dagger board=9' one_eyed '0.8* paper' '0.8* toroidal' \
    '0.3* toroidal board=torus:7' '0.5* killall' '0.6* chinese'
kin=('3* dagger board=9' '1.5* dagger' '0.3* blunt_dagger board=9' one_eyed '0.7* paper'
    '0.6* toroidal board=torus:8' '0.3* toroidal board=torus:7' '0.4* killall' '0.7* chinese')
stage kin_3 kin_2 16 0.002 "${kin[@]}"
stage kin kin_3 11 0.0007 "${kin[@]}"

cp "$folder"/{general,kin,hex,multi_hexgo,honeycomb,medusa,connect,nogo,series,anchor,dots,small}.kalpa "$(dirname "$0")/../src/network/graph/built_in/"
