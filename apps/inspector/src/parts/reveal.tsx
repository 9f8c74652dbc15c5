import { type ReactNode, useState } from 'react';

/** A disclosure whose content is neither drawn nor fetched until it is opened. */
export function Reveal({ summary, children }: { summary: ReactNode; children: ReactNode }) {
  const [open, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{summary}</summary>
      {open && children}
    </details>
  );
}
