// Shows either the widget or its still picture: the widget for as long as it has its kernel.

export default {
  render({ model, el }) {
    el.append(Object.assign(document.createElement("style"), { textContent: model.get("style") }));
    const rule = document.createElement("style");
    rule.textContent = `.${model.get("still")} { display: none !important; }`;
    document.head.append(rule);
    const once = (event) => event.detail > 1 && event.target.closest(".gt-once") && event.stopPropagation();
    document.addEventListener("click", once, true); // such a button takes a double click as one
    // ipywidgets marks the widget after a restart, but not after a shutdown, and signals neither.
    const kernel = model.widget_manager?.kernel;
    const watch = setInterval(() => {
      if (!el.closest(".jupyter-widgets-disconnected") && !kernel?.isDisposed) return;
      el.classList.add("gt-dead");
      stop();
    }, 300);
    let timer;
    const setAlarm = () => {
      const { ticket, seconds } = model.get("alarm");
      clearTimeout(timer);
      if (ticket) timer = setTimeout(() => model.send({ ticket }), 1000 * seconds);
    };
    model.on("change:alarm", setAlarm);
    setAlarm();
    const stop = () => { clearTimeout(timer); clearInterval(watch); rule.remove(); document.removeEventListener("click", once, true); };
    return stop;
  },
};
