export const BOOK = 'A Wrinkle in Time';
export const LESSON_SECONDS = 300;
export const TICK_SECONDS = 10;
export const WINDOW_MS = 800;
export const MODEL_WINDOW_MS = 5000;

export const TOPICS = ['characters', 'setting', 'plot', 'theme', 'opinion'] as const;
export type Topic = (typeof TOPICS)[number];

export const QUESTIONS: Record<Topic, { opening: string; probe: string }> = {
  characters: { opening: 'Who is the story about?', probe: 'How does one of them change, and why?' },
  setting: { opening: 'Where does it take place?', probe: 'Why does one of those places matter?' },
  plot: { opening: 'What is the turning point?', probe: 'What causes it, and what follows from it?' },
  theme: { opening: 'What is the book really about?', probe: 'Which scene shows that, and how?' },
  opinion: { opening: 'What did you think of it?', probe: 'What in the book made you think so?' },
};

export function topicsAfter(topic: Topic): Topic[] {
  return TOPICS.slice(TOPICS.indexOf(topic) + 1);
}
