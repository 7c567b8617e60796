// Bokeh's tooltips follow a moving pointer, and a finger's tap never moves. So make it one.
document.addEventListener("click", (tap) => {
  if (!tap.target.closest(".chart")) return;
  const at = { clientX: tap.clientX, clientY: tap.clientY, isPrimary: true };
  tap.composedPath()[0].dispatchEvent(new PointerEvent("pointermove", at));
});
