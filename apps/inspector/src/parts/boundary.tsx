import { Component, type ReactNode } from 'react';
import { errorOf } from '../api/client.js';
import { Empty } from './notices.js';

/** Keeps a view that throws from taking the whole page with it. */
export class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError = (thrown: unknown) => ({ error: errorOf(thrown) });

  override render() {
    const { error } = this.state;
    return error ? <Empty title="This view could not be drawn">{error.message}</Empty> : this.props.children;
  }
}
