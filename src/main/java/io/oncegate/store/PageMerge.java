package io.oncegate.store;

import io.vertx.core.Future;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Makes one page of the shards' parts of an index. Each is asked for a little more than its share, and for more only
 * if the page needs it. The page bears the earliest of their times, so that nothing is ever taken for due too soon.
 */
final class PageMerge {
    private final PageQuery query;
    private final int share;
    private final List<Part> parts;
    private final List<Stored> merged = new ArrayList<>();
    private long bytes;
    private long now = Long.MAX_VALUE;

    interface Source {
        Future<Page> page(PageQuery query);
    }

    private PageMerge(PageQuery query, List<? extends Source> sources) {
        this.query = query;
        double mean = (double) query.limit() / sources.size();
        this.share = (int) Math.min(query.limit(), Math.ceil(mean + 2 * Math.sqrt(mean) + 1));
        this.parts = new ArrayList<>(sources.stream().map(Part::new).toList());
    }

    static Future<Page> of(PageQuery query, List<? extends Source> sources) {
        PageMerge merge = new PageMerge(query, sources);
        return merge.fill(List.copyOf(merge.parts));
    }

    private Future<Page> fill(List<Part> empty) {
        List<Future<Page>> reads = empty.stream().map(Part::read).toList();
        return (query.partial() ? Future.join(reads) : Future.all(reads)).transform(all -> {
            if (all.failed() && !query.partial()) {
                return Future.failedFuture(all.cause());
            }
            for (int i = 0; i < reads.size(); i++) {
                if (reads.get(i).succeeded()) {
                    empty.get(i).take(reads.get(i).result());
                } else {
                    parts.remove(empty.get(i));
                }
            }
            return parts.isEmpty() ? Future.failedFuture(all.cause()) : merge();
        });
    }

    private Future<Page> merge() {
        while (true) {
            Part first = parts.get(0);
            for (Part part : parts) {
                first = part.head.compareTo(first.head) < 0 ? part : first;
            }
            long due = first.head.due();
            if (due == Page.NEVER
                    || (query.onlyDue() && due > now)
                    || merged.size() == query.limit()
                    || bytes > Page.MAX_BYTES) {
                return Future.succeededFuture(new Page(merged, due, now));
            }
            if (first.records.isEmpty()) {
                return fill(parts.stream().filter(Part::needsMore).toList());
            }
            Stored record = first.next();
            merged.add(record);
            bytes += record.bytes().length;
        }
    }

    private final class Part {
        private final Source source;
        private final ArrayDeque<Stored> records = new ArrayDeque<>();
        private @Nullable Position lastRead;
        private long nextDue;

        /** Where its next record is, or the earliest that it can be if that is not read yet. */
        private Position head = Position.START;

        Part(Source source) {
            this.source = source;
        }

        Future<Page> read() {
            Position after = lastRead == null ? query.after() : lastRead;
            return source.page(new PageQuery(query.index(), after, query.onlyDue(), share, query.partial()));
        }

        void take(Page page) {
            now = Math.min(now, page.now());
            nextDue = page.nextDue();
            records.addAll(page.records());
            if (!records.isEmpty()) {
                lastRead = records.getLast().position();
            }
            findHead();
        }

        Stored next() {
            Stored record = records.remove();
            findHead();
            return record;
        }

        boolean needsMore() {
            return records.isEmpty() && nextDue != Page.NEVER && (!query.onlyDue() || nextDue <= now);
        }

        private void findHead() {
            if (!records.isEmpty()) {
                head = records.element().position();
            } else {
                head = lastRead != null && lastRead.due() == nextDue ? lastRead : Position.before(nextDue);
            }
        }
    }
}
