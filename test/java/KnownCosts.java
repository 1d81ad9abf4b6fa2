import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.ReentrantLock;
import jdk.jfr.Configuration;
import jdk.jfr.Recording;

/**
 * Allocates, and only then starts the Flight Recorder with its default settings. Prints what it then
 * truly costs, as lines of a name and a number, and dumps the recording three times on the way.
 */
public class KnownCosts {
    static final int ROUNDS = 3;
    static final int IDLE_POOLS = 4;
    static final long HOLD_MS = 150;

    static final ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    static final ReentrantLock lock = new ReentrantLock();
    static final Object monitor = new Object();
    static volatile Object sink;
    static volatile Thread contender;

    static long allocate(int megabytes, int pauseMs) throws InterruptedException {
        long start = threads.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < megabytes; i++) {
            for (int j = 0; j < 1024; j++) sink = new byte[1008];
            Thread.sleep(pauseMs);
        }
        return threads.getCurrentThreadAllocatedBytes() - start;
    }

    static long allocateWhileRecording() throws InterruptedException {
        return allocate(60, 4);
    }

    static long waitForLock() {
        long start = System.nanoTime();
        lock.lock();
        lock.unlock();
        return System.nanoTime() - start;
    }

    static long waitForMonitor() {
        long start = System.nanoTime();
        synchronized (monitor) {
            return System.nanoTime() - start;
        }
    }

    static Future<Long> keepWaiting(ExecutorService pool, Callable<Long> waiter, Callable<Boolean> waits)
            throws Exception {
        Future<Long> waited = pool.submit(waiter);
        while (!waits.call()) Thread.sleep(1);
        Thread.sleep(HOLD_MS);
        return waited;
    }

    static long contend(ExecutorService pool) throws Exception {
        lock.lock();
        Future<Long> waited = keepWaiting(pool, KnownCosts::waitForLock, lock::hasQueuedThreads);
        lock.unlock();
        long total = waited.get();
        synchronized (monitor) {
            waited = keepWaiting(
                    pool, KnownCosts::waitForMonitor, () -> contender.getState() == Thread.State.BLOCKED);
        }
        return total + waited.get();
    }

    /** The sum of the times at which each pool ran a task. */
    static long wake(ExecutorService[] pools) throws Exception {
        long sum = 0;
        for (ExecutorService pool : pools) sum += pool.submit(System::nanoTime).get();
        return sum;
    }

    public static void main(String[] arguments) throws Exception {
        ExecutorService worker = Executors.newSingleThreadExecutor(task -> contender = new Thread(task));
        ExecutorService[] idle = new ExecutorService[IDLE_POOLS];
        for (int i = 0; i < IDLE_POOLS; i++) {
            idle[i] = Executors.newSingleThreadExecutor(task -> new Thread(task, "idle"));
        }
        wake(idle);
        worker.submit(() -> allocate(1000, 0)).get();

        Recording recording = new Recording(Configuration.getConfiguration("default"));
        recording.start();
        long idleSince = wake(idle);
        long allocated = 0;
        long contended = 0;
        for (int round = 1; round <= ROUNDS; round++) {
            allocated += worker.submit(KnownCosts::allocateWhileRecording).get();
            contended += contend(worker);
            if (round == ROUNDS) {
                System.out.println("idle " + (wake(idle) - idleSince));
            }
            recording.dump(Path.of(arguments[0], "dump-" + round + ".jfr"));
        }
        System.out.println("allocated " + allocated);
        System.out.println("contended " + contended);
        System.exit(0);
    }
}
