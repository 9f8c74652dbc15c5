/** A bug, as a change to one of the product's files under `packages`. */
export interface Plant {
  file: string;
  find: string;
  put: string;
}

export const PLANTS: Record<string, Plant> = {};
