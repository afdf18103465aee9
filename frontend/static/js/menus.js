// A menu is a <details>, which works as it is. This only closes it on Escape or on a click elsewhere.

function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    menu.open = menu.contains(except);
  }
}

addEventListener("click", (event) => closeMenus(event.target));
addEventListener("keydown", (event) => event.key === "Escape" && closeMenus(null));
