import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.util.*;
import javax.management.ObjectName;

/** Builds a heap of known shape, dumps it to the file named, and prints the JVM's own histogram. */
public class KnownHeap {
    static class Narrow { byte flag; }
    static class Mixed extends Narrow { long id; Object link; short kind; }
    static class Session { byte[] data = new byte[1001]; }
    static class Shared { long[] data = new long[3]; }
    static class Link { Link next; Object plain = new Object(); }

    static class Caches {
        Map<Integer, Session> byId = new HashMap<>();
        Map<Integer, Session> recent = new HashMap<>();
        Map<Integer, Session> expired = new HashMap<>();
        List<Shared> first = new ArrayList<>();
        List<Shared> second = new ArrayList<>();
        Object[] mixed = new Object[30_000];
        Link links;
    }

    static final Caches CACHES = new Caches();

    static void fill(Map<Integer, Session> map, int count) {
        for (int i = 0; i < count; i++) map.put(1000 + i, new Session());
    }

    static String histogram() throws Exception {
        return (String) ManagementFactory.getPlatformMBeanServer().invoke(
            new ObjectName("com.sun.management:type=DiagnosticCommand"), "gcClassHistogram",
            new Object[] {null}, new String[] {String[].class.getName()});
    }

    public static void main(String[] arguments) throws Exception {
        fill(CACHES.byId, 1000);
        fill(CACHES.recent, 2000);
        fill(CACHES.expired, 4000);
        for (int i = 0; i < 500; i++) CACHES.first.add(new Shared());
        CACHES.second.addAll(CACHES.first);
        for (int i = 0; i < CACHES.mixed.length; i++) {
            CACHES.mixed[i] = i % 3 == 0 ? new Narrow() : i % 3 == 1 ? new Mixed() : new Link[i % 7];
            Link link = new Link();
            link.next = CACHES.links;
            CACHES.links = link;
        }

        // The first histogram loads what it needs.
        HotSpotDiagnosticMXBean dumper = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        histogram();
        dumper.dumpHeap(arguments[0], true);
        System.out.print(histogram());
    }
}
