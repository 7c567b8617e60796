// The match-up picker's controls.

const [homeList, awayList, neutralBox, answerBox] = ["home", "away", "neutral", "answer"].map((id) =>
  document.getElementById(id),
);

function formatted(name, value) {
  if (name.startsWith("margin")) {
    const digits = Number(answerBox.dataset.digits);
    const style = { minimumFractionDigits: digits, maximumFractionDigits: digits };
    return value.toLocaleString("en", { ...style, signDisplay: "exceptZero" }).replace("-", "\u2212");
  }
  return value <= 0.005 ? "<1%" : value >= 0.995 ? ">99%" : `${Math.round(100 * value)}%`;
}

function showMatchup() {
  const [home, away] = [Number(homeList.value), Number(awayList.value)];
  answerBox.hidden = home === away;
  document.getElementById("same-team").hidden = home !== away;
  const answer = predict(home, away, neutralBox.checked);
  const names = { home: league.teams[home], away: league.teams[away] };
  for (const slot of answerBox.querySelectorAll("[data-shows]")) {
    const name = slot.dataset.shows;
    slot.textContent = names[name] ?? formatted(name, answer[name]);
  }
  answerBox.querySelectorAll(".split i").forEach((part, at) => {
    part.style.flexGrow = 100 * [answer.p_home, answer.p_tie, answer.p_away][at];
  });
}

const byName = [...league.teams.keys()].sort((a, b) =>
  collator.compare(league.teams[a], league.teams[b]),
);
[homeList, awayList].forEach((list, first) => {
  list.append(...byName.map((team) => new Option(league.teams[team], team)));
  list.value = first;
});
for (const control of [homeList, awayList, neutralBox]) control.addEventListener("change", showMatchup);
document.getElementById("swap").addEventListener("click", () => {
  [homeList.value, awayList.value] = [awayList.value, homeList.value];
  showMatchup();
});
showMatchup();
