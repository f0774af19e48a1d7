import { useEffect, useState } from 'preact/hooks';
import type { Live } from '../../api.js';
import { get } from '../client.js';

const POLL_MS = 200;
const PATIENCE_MS = 1000;

/**
 * The station as it is now, or null when it does not answer in time. The page asks again only after an
 * answer, so one that stalls costs the station nothing.
 */
export function useLive(): Live | null | undefined {
  const [live, setLive] = useState<Live | null>();
  useEffect(() => {
    const poll = async () => {
      const startMs = Date.now();
      const patience = AbortSignal.timeout(PATIENCE_MS);
      const answer = document.hidden ? null : await get<Live>('live', patience).catch(() => null);
      // An answer that waited for a sleeping tablet is old.
      setLive(Date.now() - startMs > PATIENCE_MS ? null : answer);
      setTimeout(() => void poll(), POLL_MS);
    };
    document.addEventListener('visibilitychange', () => setLive(null));
    void poll();
  }, []);
  return live;
}
