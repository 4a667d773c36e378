"use strict";

// Text reaches the page only through textContent, so a name can never become markup.
function add(parent, tag, className, text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}

function data(id) {
  const holder = document.getElementById(id);
  return holder && JSON.parse(holder.textContent);
}

// Lays tiles out in strips along the shorter side, ending a strip once another tile would make
// its rectangles less square.
function layOut(tiles, width, height) {
  const left = tiles.filter((tile) => tile.bytes > 0).sort((a, b) => b.bytes - a.bytes);
  const scale = (width * height) / left.reduce((sum, tile) => sum + tile.bytes, 0);
  const placed = [];
  for (let x = 0, y = 0; left.length > 0; ) {
    const upright = width - x >= height - y;
    const side = upright ? height - y : width - x;
    const skew = (bytes, smallest) => {
      const square = ((bytes * scale) / side) ** 2;
      return Math.max((left[0].bytes * scale) / square, square / (smallest.bytes * scale));
    };
    let count = 1;
    let bytes = left[0].bytes;
    while (count < left.length && skew(bytes + left[count].bytes, left[count]) <= skew(bytes, left[count - 1])) {
      bytes += left[count++].bytes;
    }
    const depth = (bytes * scale) / side;
    let along = 0;
    for (const tile of left.splice(0, count)) {
      const length = (side * tile.bytes) / bytes;
      placed.push(upright ? { tile, x, y: y + along, w: depth, h: length } : { tile, x: x + along, y, w: length, h: depth });
      along += length;
    }
    if (upright) x += depth;
    else y += depth;
  }
  return placed;
}

function explore(root) {
  const [picture, trail, pointed] = ["picture", "trail", "pointed"].map((id) => document.getElementById(id));
  const describe = (tile) => `${tile.name}  ${tile.size}, ${tile.keys}, ${tile.noTTL} without a TTL`;
  let current = [root];

  function draw(box, path) {
    const { clientWidth: width, clientHeight: height } = box;
    for (const { tile, x, y, w, h } of layOut(path.at(-1).children ?? [], width, height)) {
      const element = add(box, "div", "tile");
      const percent = (part, whole) => `${(100 * part) / whole}%`;
      Object.assign(element.style, { left: percent(x, width), top: percent(y, height), width: percent(w, width), height: percent(h, height) });
      element.style.setProperty("--share", percent(tile.lasting, 1));
      element.title = describe(tile);
      const on = (type, act) => element.addEventListener(type, (event) => (event.stopPropagation(), act(event)));
      on("pointerover", () => (pointed.textContent = element.title));
      if (tile.children) {
        element.setAttribute("role", "button");
        element.tabIndex = 0;
        on("click", () => show([...path, tile]));
        on("keydown", (event) => event.key === "Enter" && show([...path, tile]));
      }
      if (w < 44 || h < 24) continue;
      add(element, "span", "", tile.name);
      if (tile.branch && tile.children && box === picture && h > 70) {
        element.classList.add("branch");
        draw(add(element, "div", "inside"), [...path, tile]);
      } else {
        const lines = [tile.size, tile.keys, `${tile.noTTL} no TTL`];
        lines.slice(0, Math.floor((h - 24) / 17)).forEach((line) => add(element, "span", "", line));
      }
    }
  }

  function show(path) {
    current = path;
    trail.replaceChildren();
    path.forEach((tile, depth) => {
      const step = add(trail, "button", "", tile.name);
      step.disabled = depth === path.length - 1;
      step.addEventListener("click", () => show(path.slice(0, depth + 1)));
    });
    picture.replaceChildren();
    draw(picture, path);
    pointed.textContent = path.length > 1 ? describe(path.at(-1)) : "Area is memory. Click a group to zoom in, and the trail above to zoom out.";
  }

  document.getElementById("explorer").hidden = false;
  addEventListener("resize", () => show(current));
  show(current);
}

// Pointing at one chart shows what every chart read at that moment.
function followPointer(moments) {
  const figures = [...document.querySelectorAll("#charts figure")];
  const show = (moment, suffix) =>
    figures.forEach((figure, i) => {
      figure.querySelector("output").textContent = moment.readings[i] + suffix;
      for (const end of ["x1", "x2"]) figure.querySelector(".cursor").setAttribute(end, `${100 * moment.x}%`);
    });
  for (const chart of document.querySelectorAll(".chart")) {
    chart.addEventListener("pointermove", (event) => {
      const box = chart.getBoundingClientRect();
      const distance = (moment) => Math.abs(moment.x - (event.clientX - box.left) / box.width);
      const nearest = moments.reduce((best, moment) => (distance(moment) < distance(best) ? moment : best));
      show(nearest, ` at ${nearest.time}`);
    });
    chart.addEventListener("pointerleave", () => show(moments.at(-1), ""));
  }
}

const tiles = data("tiles");
const moments = data("moments");
if (tiles) explore(tiles);
if (moments) followPointer(moments);
