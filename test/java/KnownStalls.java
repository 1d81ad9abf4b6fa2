import com.sun.management.OperatingSystemMXBean;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Random;
import java.util.zip.Deflater;
import jdk.jfr.Configuration;
import jdk.jfr.Event;
import jdk.jfr.Name;
import jdk.jfr.Recording;
import jdk.jfr.Timespan;
import jdk.jfr.Timestamp;
import jdk.jfr.Unsigned;

/**
 * Pauses, reads, sleeps and throws, and prints what that truly cost as lines of a name and a number.
 * default.jfr has the default settings, all.jfr every exception, and no-errors.jfr lacks the event
 * for an Error.
 */
public class KnownStalls {
    static final int COLLECTIONS = 5;
    static final int EXCEPTIONS = 20000;
    static final int ERRORS = 50;
    static final long STALL_MS = 300;

    /** The JDK counts exceptions once a second, and its first CPU load says nothing. */
    static final long PERIOD_MS = 1500;

    static volatile Object sink;

    static class Refusal extends RuntimeException {}

    static class Breakdown extends Error {}

    @Name("shop.Order")
    static class Order extends Event {
        long id;
        String customer = "Zo\u00eb \"\uD83D\uDE00\"";
        String note;
        char grade = '\u00e9';
        boolean paid = true;
        byte small = -1;
        float share = 0.1f;
        double unknown = Double.NaN;
        Class<?> handler = KnownStalls.class;
        @Unsigned byte octet = -1;
        @Unsigned int word = -1;
        @Unsigned long address = -1;
        @Timespan(Timespan.MILLISECONDS) long late = -3723500;
        @Timestamp long due = 1700000000120L;
    }

    interface Stall {
        void run() throws Exception;
    }

    static void time(String name, Stall stall) throws Exception {
        long start = System.nanoTime();
        stall.run();
        System.out.println(name + " " + (System.nanoTime() - start));
    }

    /** The JDK's old sampler sees nothing of native code. */
    static void compressForEver() {
        byte[] noise = new byte[1 << 16];
        new Random(1).nextBytes(noise);

        // Arrays would be pinned, and System.gc() does nothing while one is.
        ByteBuffer in = ByteBuffer.allocateDirect(noise.length).put(noise);
        ByteBuffer out = ByteBuffer.allocateDirect(2 * noise.length);
        for (Deflater deflater = new Deflater(); ; deflater.reset()) {
            deflater.setInput(in.clear());
            deflater.finish();
            deflater.deflate(out.clear());
        }
    }

    static void inBackground(Stall work) {
        Thread thread = new Thread(() -> {
            try {
                work.run();
            } catch (Exception failure) {
                throw new IllegalStateException(failure);
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    static void stall() throws Exception {
        Object monitor = new Object();
        time("slept", () -> Thread.sleep(STALL_MS));
        synchronized (monitor) {
            time("waited", () -> monitor.wait(STALL_MS));
        }
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Socket client = new Socket(server.getInetAddress(), server.getLocalPort());
                Socket served = server.accept()) {
            inBackground(() -> {
                Thread.sleep(STALL_MS);
                served.getOutputStream().write(1);
            });
            time("read", client.getInputStream()::read);
        }
        time("paused", () -> {
            for (int i = 0; i < COLLECTIONS; i++) System.gc();
        });
    }

    static void fail(int exceptions) {
        for (int i = 0; i < exceptions; i++) sink = new Refusal();
        for (int i = 0; i < ERRORS; i++) sink = new Breakdown();
    }

    static void recordDefault(Path folder) throws Exception {
        OperatingSystemMXBean system = (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        try (Recording recording = new Recording(Configuration.getConfiguration("default"))) {
            inBackground(KnownStalls::compressForEver);
            recording.start();
            long cpu = system.getProcessCpuTime();
            Thread.sleep(PERIOD_MS);
            fail(EXCEPTIONS);
            Thread worker = new Thread(() -> {
                try {
                    stall();
                } catch (Exception failure) {
                    throw new IllegalStateException(failure);
                }
            }, "stalled");
            worker.start();
            worker.join();
            Thread.sleep(PERIOD_MS);
            System.out.println("cpu " + (system.getProcessCpuTime() - cpu));
            recording.stop();
            recording.dump(folder.resolve("default.jfr"));
        }
    }

    static void recordAll(Path file, boolean withErrors) throws Exception {
        try (Recording recording = new Recording();
                OutputStream log = new FileOutputStream(file + ".log")) {
            recording.enable("jdk.JavaExceptionThrow").withStackTrace().with("throttle", "off");
            recording.enable("jdk.FileWrite").withThreshold(Duration.ZERO).with("throttle", "off");
            if (withErrors) recording.enable("jdk.JavaErrorThrow").withStackTrace();
            recording.start();
            fail(EXCEPTIONS / 100);
            for (int id = 1; id <= 3; id++) {
                Order order = new Order();
                order.id = id;
                order.begin();
                log.write(new byte[100]);
                order.commit();
            }
            recording.stop();
            recording.dump(file);
        }
    }

    public static void main(String[] arguments) throws Exception {
        Path folder = Path.of(arguments[0]);
        recordAll(folder.resolve("all.jfr"), true);
        recordAll(folder.resolve("no-errors.jfr"), false);
        recordDefault(folder);
    }
}
