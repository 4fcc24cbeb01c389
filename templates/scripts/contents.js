// The table of contents marks the section being read.
{
  const links = [...document.querySelectorAll("nav a")];
  const follow = () => {
    const passed = links.filter((link) => {
      const section = document.getElementById(link.hash.slice(1));
      return !section.hidden && section.getBoundingClientRect().top < innerHeight / 3;
    });
    const current = passed.at(-1) ?? links[0];
    if (!current || current.hasAttribute("aria-current")) return;
    for (const link of links) link.removeAttribute("aria-current");
    current.setAttribute("aria-current", "location");
    current.closest(".entries").scrollLeft = current.offsetLeft - 40; // as a strip
    current.closest("nav").scrollTop = current.offsetTop - innerHeight / 2; // as a column
  };
  addEventListener("scroll", follow, { passive: true });
  follow();
}
