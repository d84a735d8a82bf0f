// Makes a double click, or a repeated Enter, submit a form once. A second request would cancel the
// first one's navigation, and with it the only response that carries a new link, token or session.
{
  // A form is unlocked after this time, since the user may have stopped the navigation.
  const unlockTimeoutMs = 15_000;
  const lockedForms = new Set();

  addEventListener("submit", (event) => {
    const form = event.target;
    if (!form.matches('[method="post"]')) return;
    if (lockedForms.has(form)) {
      event.preventDefault();
      return;
    }
    lockedForms.add(form);
    setTimeout(() => lockedForms.delete(form), unlockTimeoutMs);
  });

  // The back-forward cache restores a page with its forms still locked.
  addEventListener("pagehide", () => lockedForms.clear());

  // After a fast response, the second click hits whichever control the next page has at that position.
  addEventListener("click", (event) => {
    if (event.detail > 1 && event.target.closest("a, button")) event.preventDefault();
  });
}
