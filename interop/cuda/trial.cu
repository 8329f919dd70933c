// Loaded when a device is opened and never launched: if the driver can load this, it can load every kernel.

KERNEL void trial(GLOBAL unsigned* word) {
  *word = 1;
}
