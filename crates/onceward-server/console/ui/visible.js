// The server's rule for characters that could reorder a line or go unseen. U+2800 is the Braille blank.

const DECEPTIVE = /((?! )[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])/u;

/** Cuts text into what is shown as it is, and what is spelled out as in JSON. @param {string} text */
export function pieces(text) {
  return text
    .split(DECEPTIVE)
    .map((piece, index) => ({ text: index % 2 ? spell(piece) : piece, isSpelled: index % 2 === 1 }))
    .filter((piece) => piece.text);
}

/** @param {string} character */
function spell(character) {
  const units = character.split("").map((unit) => unit.charCodeAt(0).toString(16).padStart(4, "0"));
  return units.map((unit) => `\\u${unit}`).join("");
}
