import type { Line } from './scripted.js';

/** She dawdles before the fourth topic, which leaves the last two short of time. */
export const SAMPLE: readonly Line[] = [
  { topic: 'characters', at: 10, text: "It's about a girl called Meg. She's pretty cool." },
  {
    topic: 'characters',
    followUp: true,
    at: 45,
    text: 'At first Meg hates her own temper, but she learns to rely on it, because being stubborn keeps IT out of her mind.',
  },
  {
    topic: 'setting',
    at: 80,
    text: 'On Camazotz even the children play in one rhythm, which shows what peace costs when nobody is allowed to differ.',
  },
  {
    topic: 'plot',
    at: 145,
    text: 'Meg finds her father and realizes he cannot fix everything, so she has to go back alone to rescue Charles Wallace.',
  },
  {
    topic: 'plot',
    followUp: true,
    at: 175,
    text: 'Charles Wallace is caught because he trusts his own cleverness, and that forces Meg to grow up and lead the rescue.',
  },
  { topic: 'theme', at: 207, text: 'Um, good and evil and stuff, I guess.' },
  {
    topic: 'theme',
    followUp: true,
    at: 230,
    text: 'Meg frees her brother through love, since IT has none, which suggests that caring for a person beats mere brains.',
  },
  {
    topic: 'opinion',
    at: 255,
    text: 'I liked Aunt Beast best, and the tesseract made travel to each planet feel strange.',
  },
  {
    topic: 'opinion',
    followUp: true,
    at: 278,
    text: 'Aunt Beast looks frightening yet nurses Meg, and that made me wonder how often I judge strangers by their faces.',
  },
];
