// Binds keys, and leaves the browser's own shortcuts and typing alone.

/**
 * @param {HTMLElement} target
 * @param {Record<string, () => void>} actions By key. "Shift+" may stand before a key's name.
 */
export function bindKeys(target, actions) {
  target.addEventListener("keydown", (event) => {
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    // A menu keeps the focus after a choice, and needs none of the keys that are bound above it.
    const isTyping = event.target instanceof Element && event.target.matches("input");
    if (isTyping && event.target !== target) return;
    const action = (event.shiftKey && actions[`Shift+${event.key}`]) || actions[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  });
}
