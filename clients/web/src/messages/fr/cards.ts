const PRAGUE = {
  "Emergency Decree": "Décret d’urgence",
  "Rubber Stamp": "Coup de tampon",
  "Changing of the Guard": "Relève de la garde",
  Defenestration: "Défenestration",
  "Diplomatic Pouch": "Valise diplomatique",
  "Masked Ball": "Bal masqué",
  "Letters of Credence": "Lettres de créance",
  "Double Agent": "Agent double",
  "Numbered Account": "Compte numéroté",
  "Widow's Legacy": "Legs de la veuve",
  "Charity Gala": "Gala de charité",
  "Tax Farm": "Ferme générale",
  "Knife in the Fog": "Lame dans la brume",
  "Protection Racket": "Racket",
  "Cellar Press": "Presse clandestine",
  "Blood Money": "Prix du sang",
  "Night Barge": "Péniche de nuit",
  "Listening Post": "Table d’écoute",
  "Dead Letter Box": "Boîte aux lettres morte",
  "Black Market": "Marché noir",
  "General Strike": "Grève générale",
  "Third Shift": "Équipe de nuit",
  "Clay Sentinel": "Sentinelle d’argile",
  "Brewers' Pact": "Pacte des brasseurs",
};

/** French names for the cards of the built-in packs, by pack id and English name. */
export const cards = new Map([["prague", new Map(Object.entries(PRAGUE))]]);
