// Prints the return addresses of a call through inlined functions, and then its own mappings.
use std::collections::BTreeMap;

extern "C" {
    fn backtrace(addresses: *mut usize, size: i32) -> i32;
}

#[inline(never)]
fn report() {
    let mut addresses = [0; 64];
    let count = unsafe { backtrace(addresses.as_mut_ptr(), 64) };

    for address in &addresses[..count as usize] {
        println!("return {:#x}", address);
    }
}

struct Cart<Price>(BTreeMap<String, Price>);

impl<Price: Copy + Default> Cart<Price> {
    #[inline(always)]
    fn audit(&self) {
        report();
    }

    #[inline(never)]
    fn total(&mut self, item: String) -> Price {
        self.audit();
        *self.0.entry(item).or_default()
    }
}

fn main() {
    let total: i32 = Cart(BTreeMap::new()).total(std::env::args().collect());

    print!("{}", std::fs::read_to_string("/proc/self/maps").unwrap());
    std::process::exit(total);
}
