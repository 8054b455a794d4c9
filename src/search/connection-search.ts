import { Search } from './search.js';

/** The count is its own cause. What is left to find is who holds the connections, which every search does. */
export class ConnectionSearch extends Search {
  protected async step(): Promise<boolean> {
    this.causes = [{ cause: 'connections', share: 1 }];
    this.status = { state: 'finished', progress: 1, updatedAt: this.context.clock.now() };
    return false;
  }
}
