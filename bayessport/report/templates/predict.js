"use strict";
// A match-up's prediction from the draws and tables that report/picker.py describes.

const league = JSON.parse(document.getElementById("picker-data").textContent);

// Return one row of a packed array. An array with one row serves every team.
function unpack(packed, row = 0) {
  packed.bytes ??= atob(packed.codes);
  row = Math.min(row, packed.low.length - 1);
  const byte = (at) => packed.bytes.charCodeAt(at) || 0;
  return Float64Array.from({ length: packed.width }, (_, column) => {
    const at = row * packed.width + column;
    const code = packed.bits === 8 ? byte(at) : byte(2 * at) + 256 * byte(2 * at + 1);
    return packed.low[row] + packed.step[row] * code;
  });
}

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

// Read a table at a position from 0 to 1, between its entries.
function lookUp(table, share) {
  const position = Math.min(Math.max(share, 0), 1) * (table.length - 1);
  const [below, above] = [table[Math.floor(position)], table[Math.ceil(position)]];
  return below + (above - below) * (position % 1);
}

function bounds(draws) {
  const { prob, kind } = league.interval;
  const sorted = draws.slice().sort();
  if (kind === "eti") return [lookUp(sorted, (1 - prob) / 2), lookUp(sorted, (1 + prob) / 2)];
  const span = Math.floor(prob * sorted.length);
  const width = (start) => sorted[start + span] - sorted[start];
  let best = 0;
  for (let start = 1; start + span < sorted.length; start++) {
    if (width(start) < width(best)) best = start;
  }
  return [sorted[best], sorted[best + span]];
}

const [scale, tableOfDraw] = [unpack(league.scale), unpack(league.cdf.of_draw)];
const tables = league.cdf.tables.low.map((_, row) => unpack(league.cdf.tables, row));

function cdf(value, draw) {
  const share = 0.5 + Math.asinh(value / scale[draw]) / (2 * league.cdf.reach);
  return lookUp(tables[Math.round(tableOfDraw[draw])], share);
}

// Teams are positions in league.teams. The answer has the columns of RatingsFit.predict.
function predict(home, away, neutral) {
  const venue = (!neutral && league.hosted) || league.neutral;
  const [first, second] = [home, away].map((team) => unpack(league.strength, team));
  const edge = unpack(venue.edge, home).map((extra, draw) => first[draw] - second[draw] + extra);
  const wins = unpack(venue.win).map((line, draw) => cdf(line + edge[draw], draw));
  const losses = unpack(venue.lose).map((line, draw) => cdf(line - edge[draw], draw));

  const answer = { p_home: mean(wins), p_away: mean(losses) };
  answer.p_tie = league.ties ? Math.max(0, 1 - answer.p_home - answer.p_away) : 0;
  [answer.p_home_lower, answer.p_home_upper] = bounds(wins);
  if (league.noise) {
    answer.margin = mean(edge);
    const toward = answer.margin < 0 ? -1 : 1;
    const margins = unpack(league.noise).map((noise, draw) => edge[draw] + toward * noise);
    [answer.margin_lower, answer.margin_upper] = bounds(margins);
  }
  return answer;
}
