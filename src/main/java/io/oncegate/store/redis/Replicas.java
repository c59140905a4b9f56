package io.oncegate.store.redis;

/**
 * What a link knows of its server's replicas.
 *
 * @param least how many must hold a write; unless {@code isSet}, one that the store has recorded raises it
 * @param isSet whether the number comes from the setting
 */
record Replicas(int least, boolean isSet, int online) {}
