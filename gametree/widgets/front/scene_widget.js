// A scene whose clicks and typing go to the kernel.

export default {
  render({ model, el }) {
    let filled = null;
    const send = (kind, key, texts) =>
      model.send({ kind, key, texts, number: model.get("picture").number, filled });
    const paint = makeScene(el, {
      click: (key, texts) => send("click", key, texts),
      enter: (key, texts) => send("enter", key, texts),
      type: (texts) => send("type", "", texts),
    });
    const repaint = () => {
      const picture = model.get("picture");
      if (!picture.svg) return;
      paint({ ...picture, refill: picture.filled !== filled });
      filled = picture.filled;
    };
    model.on("change:picture", repaint);
    repaint();
  },
};
