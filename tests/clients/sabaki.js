// Drives kalpa through Sabaki's own GTP layer, the npm package @sabaki/gtp.
// Usage: node sabaki.js KALPA GNUGO
'use strict'

const assert = require('node:assert/strict')
const {Command, ControllerStateTracker} = require('@sabaki/gtp')

const [kalpaPath, gnugoPath] = process.argv.slice(2)
const KALPA_FLAGS = ['--threads', '1', '--seed', '1', '--visits', '150', '--no-resign']
const GNUGO_FLAGS = ['--mode', 'gtp', '--level', '1', '--seed', '1', '--chinese-rules', '--positional-superko', '--never-resign']

const play = (colour, vertex) => ({name: 'play', args: [colour, vertex]})
const sorted = text => text.split(/\s+/).filter(Boolean).sort()

async function ask(engine, text, onLine) {
  const response = await engine.queueCommand(Command.fromString(text), onLine)
  assert.ok(!response.error, `${text}: ${response.content}`)
  return response.content.trim()
}

// Sabaki hides a failed undo by replaying the game, so every response is checked here.
async function sync(engine, state) {
  const sent = []
  const note = ({command, response}) => sent.push(response.error ? `failed ${command.name}` : command.name)
  engine.controller.on('response-received', note)
  await engine.sync(state)
  engine.controller.off('response-received', note)
  assert.deepEqual(sent.filter(name => name.startsWith('failed')), [])
  return sent
}

async function assertStones(engine, black, white) {
  assert.deepEqual(sorted(await ask(engine, 'list_stones black')), sorted(black))
  assert.deepEqual(sorted(await ask(engine, 'list_stones white')), sorted(white))
}

// Reads an analysis line as Sabaki does: fractions from kata-*, ten-thousandths from the rest.
function assertReadable(line, command) {
  const candidates = line.split(/\s*info\s+/).slice(1)
  assert.ok(line.startsWith('info ') && candidates.length > 0, line)
  for (const candidate of candidates) {
    const [, move, visits, winrate, pv] = candidate.match(/^move (\S+) visits (\d+) .*?winrate (\S+) .*pv (.+)$/)
    assert.ok(visits > 0, candidate)
    assert.match(winrate, command.startsWith('kata') ? /^[01]\.\d+$/ : /^\d+$/)
    assert.equal(pv.split(' ')[0], move)
    assert.match(pv, /^(([A-T]\d+|pass) ?)+$/)
  }
}

async function syncsAndUndoes(kalpa) {
  const history = [play('B', 'A2'), play('W', 'A1'), play('B', 'E5'), play('W', 'G3'), play('B', 'B1')]
  await sync(kalpa, {komi: 6.5, boardsize: [9, 9], history})
  await assertStones(kalpa, 'A2 B1 E5', 'G3')
  assert.equal(await ask(kalpa, 'get_komi'), '6.5')

  const sent = await sync(kalpa, {history: [...history.slice(0, 4), play('B', 'C7')]})
  assert.deepEqual(sent.filter(name => name !== 'list_commands'), ['undo', 'play'])
  await assertStones(kalpa, 'A2 C7 E5', 'A1 G3')

  await sync(kalpa, {boardsize: [9, 5], history: [play('B', 'J5')]})
  await assertStones(kalpa, 'J5', '')
}

async function takesHandicap(kalpa) {
  const history = [{name: 'set_free_handicap', args: ['D4', 'K10', 'D10']}, play('W', 'K4')]
  await sync(kalpa, {komi: 0.5, boardsize: [13, 13], history})
  await assertStones(kalpa, 'D4 K10 D10', 'K4')

  await sync(kalpa, {history: []})
  const stones = await ask(kalpa, 'place_free_handicap 5')
  assert.equal(new Set(sorted(stones)).size, 5)
  await assertStones(kalpa, stones, '')
  assert.equal(await ask(kalpa, 'kalpa-to_move'), 'white')
}

async function streamsAnalysis(kalpa) {
  await sync(kalpa, {komi: 7.5, boardsize: [9, 9], history: [play('B', 'E5')]})
  const commands = (await ask(kalpa, 'list_commands')).split('\n')
  assert.ok(!commands.includes('analyze') && !commands.includes('genmove_analyze'))

  for (const command of ['kata-analyze', 'lz-analyze']) {
    const lines = []
    await ask(kalpa, `${command} W 5`, ({line}) => {
      if (line.startsWith('info') && lines.push(line) === 3) kalpa.controller.sendCommand({name: 'protocol_version'})
    })
    assert.ok(lines.length >= 3)
    lines.forEach(line => assertReadable(line, command))
  }
}

async function playsGnuGo(kalpa, gnugo) {
  const history = []
  const bothPassed = () => history.length >= 2 && history.slice(-2).every(({args}) => /^pass$/i.test(args[1]))
  const state = {komi: 7.5, boardsize: [9, 9], history}
  while (!bothPassed()) {
    assert.ok(history.length < 250, 'the game does not end')
    if (history.length % 2 === 0) {
      await sync(kalpa, state)
      const lines = (await ask(kalpa, 'kata-genmove_analyze B 50')).split('\n')
      history.push(play('B', lines.pop().match(/^play (\S+)$/)[1]))
      lines.forEach(line => assertReadable(line, 'kata-genmove_analyze'))
    } else {
      await sync(gnugo, state)
      history.push(play('W', await ask(gnugo, 'genmove W')))
    }
  }
  await Promise.all([sync(kalpa, state), sync(gnugo, state)])
  await assertStones(kalpa, await ask(gnugo, 'list_stones black'), await ask(gnugo, 'list_stones white'))
  assert.ok(history.length > 20)
  const score = await ask(kalpa, 'final_score')
  assert.match(score, /^[BW]\+\d+\.5$/)
  console.log(`${history.length} moves against GNU Go, ${score}`)
}

async function main() {
  const kalpa = ControllerStateTracker.fromController(kalpaPath, KALPA_FLAGS)
  const gnugo = ControllerStateTracker.fromController(gnugoPath, GNUGO_FLAGS)
  setTimeout(() => assert.fail('an engine hangs'), 300_000).unref()
  try {
    for (const check of [syncsAndUndoes, takesHandicap, streamsAnalysis, playsGnuGo]) {
      await check(kalpa, gnugo)
      console.log(`ok ${check.name}`)
    }
  } finally {
    await Promise.all([kalpa.controller.stop(), gnugo.controller.stop()])
  }
}

main()
