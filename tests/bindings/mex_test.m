% Tests of the gateway, for Octave's test().

%!shared h, file
%! h = tidemark('create', 'Quantiles', [0 50 100]);
%! file = [tempname() ' é.bin'];

%!test % The worked example.
%! [g, backend] = tidemark('create', 'quantiles', 50);
%! assert(regexp(backend, '^(cpu|cuda) on '), 1);
%! assert(isnan(tidemark('quantiles', g)));
%! tidemark('update', g, 1, [1.5 1.7 2.2 2.3 2.6]);
%! tidemark('update', g, 2, single([2.4; 2.5; 2.6]));
%! tidemark('update', g, 3, 2.8);
%! [q, count] = tidemark('update', g, 2, [2.5 2.7 2.9 3.0]);
%! assert({q, count}, {single(2.6), 10});
%! [values, stations] = tidemark('sorted', g);
%! assert(values, single([1.5 1.7 2.2 2.3 2.5 2.6 2.7 2.8 2.9 3.0])');
%! assert(stations, uint32([1 1 1 1 2 1 2 3 2 2])');
%! m = tidemark('memory', g);
%! assert(m.index > 0 && m.index < m.used && m.used < m.total);
%! tidemark('close', g);

%!test % Random updates against Octave's own sort.
%! rand('seed', 1);
%! g = tidemark('create');
%! fleet = cell(1, 20);
%! for k = 1:300
%!   station = randi(20);
%!   fleet{station} = single(randi(50, 1, randi(30)));
%!   q = tidemark('update', g, station, fleet{station});
%!   held = sort([fleet{:}]);
%!   assert(q, held(floor([1 5 25 50 75 95 99] * numel(held) / 100) + 1));
%! end
%! tidemark('close', g);

%!test % Every class of number, from a vector and from a file.
%! for name = {'single', 'double', 'int8', 'uint8', 'int16', 'uint16', 'int32', 'uint32', 'int64', 'uint64'}
%!   numbers = cast([9 -3 4 100 7], name{1});
%!   assert(tidemark('update', h, 1, numbers), single([min(numbers) 7 100]));
%!   f = fopen(file, 'w');
%!   fwrite(f, 'odd');
%!   fwrite(f, numbers, name{1});
%!   fclose(f);
%!   assert(tidemark('update_file', h, 1, file, 3, 3, name{1}), single([min(numbers) 4 9]));
%! end

%!test % A file is of singles unless it is said otherwise; a refused update changes nothing.
%! f = fopen(file, 'w');
%! fwrite(f, [1 2 NaN 4 5], 'single');
%! fclose(f);
%! [q, count] = tidemark('update_file', h, 1, file, 4, 4);
%! assert({q, count}, {single([2 4 5]), 3});
%! fail("tidemark('update_file', h, 1, file, 8, 4)", 'has 20 bytes, and these readings end at byte 24');
%! assert(tidemark('quantiles', h), single([2 4 5]));
%! delete(file);

%!test % Missing readings are dropped, and [] withdraws.
%! assert(tidemark('update', h, 1, [NaN Inf -Inf 6]), single([6 6 6]));
%! assert(tidemark('update', h, 1, NaN), single([6 6 6]));
%! [q, count] = tidemark('update', h, 1, []);
%! assert(all(isnan(q)) && count == 0 && isempty(tidemark('sorted', h)));

%!test % Readings keep their digits, and those held before do not change.
%! for number = {16777217, 1234567.89, 1e300, 1e-300, 123456790, int32(-16777217), uint32(4294967295), int64(2^53 - 1)}
%!   for from_file = [false true]
%!     g = tidemark('create', 'quantiles', [0 100]);
%!     assert(tidemark('update', g, 1, [0.1 16777216]), single([0.1 16777216]));
%!     tidemark('update', g, 1, 0.1);
%!     if from_file
%!       f = fopen(file, 'w');
%!       fwrite(f, number{1}, class(number{1}));
%!       fclose(f);
%!       q = tidemark('update_file', g, 2, file, 0, 1, class(number{1}));
%!       delete(file);
%!     else
%!       q = tidemark('update', g, 2, number{1});
%!     end
%!     assert(q, sort([0.1 double(number{1})]));
%!     assert(tidemark('sorted', g), q');
%!     assert(tidemark('update', g, 2, single(2.6)), [0.1 2.6]);
%!     assert(tidemark('update', g, 2, []), [0.1 0.1]);
%!     tidemark('close', g);
%!   end
%! end

%!test % The precision fixes the class of the results.
%! g = tidemark('create', 'quantiles', 50, 'precision', 'single', 'backend', 'auto', 'device', 0);
%! assert(tidemark('update', g, 1, 16777217), single(16777216));
%! fail("tidemark('update', g, 1, [1 1e300])", 'beyond the range of single');
%! assert(tidemark('sorted', g), single(16777216));
%! tidemark('close', g);
%! g = tidemark('create', 'quantiles', 50, 'precision', 'double');
%! assert(tidemark('quantiles', g), NaN);
%! assert(tidemark('update', g, 1, 2.6), 2.6);
%! tidemark('close', g);

%!test % An index outlives clear.
%! tidemark('update', h, 1, 8);
%! clear tidemark
%! assert(tidemark('quantiles', h), single([8 8 8]));

%!error id=tidemark:argument tidemark()
%!error id=tidemark:argument tidemark(1)
%!error id=tidemark:argument tidemark('nonsense')
%!error id=tidemark:argument tidemark('create', 'quantiles')
%!error id=tidemark:argument tidemark('create', 'quantiles', 101)
%!error id=tidemark:argument tidemark('create', 'quantiles', [])
%!error id=tidemark:argument tidemark('create', 'backend', 'gpu')
%!error id=tidemark:argument tidemark('create', 'precision', 'half')
%!error <no option '%s%n'> tidemark('create', '%s%n', 1)
%!error id=tidemark:argument tidemark('update', h, 1)
%!error id=tidemark:argument tidemark('update', h, 0, 1)
%!error id=tidemark:argument tidemark('update', h, 1.5, 1)
%!error id=tidemark:argument tidemark('update', h, NaN, 1)
%!error id=tidemark:argument tidemark('update', h, 1e6 + 1, 1)
%!error id=tidemark:argument tidemark('update', h, [1 2], 1)
%!error id=tidemark:argument tidemark('update', h, 1, 'text')
%!error id=tidemark:argument tidemark('update', h, 1, {1})
%!error id=tidemark:argument tidemark('update', h, 1, 1i)
%!error id=tidemark:argument tidemark('update', h, 1, sparse([1 2]))
%!error id=tidemark:argument tidemark('update', h, 1, ones(2))
%!error <limit is 1048576> tidemark('update', h, 1, zeros(1, 2^20 + 1))
%!error id=tidemark:argument tidemark('update_file', h, 1, file, -1, 1)
%!error id=tidemark:argument tidemark('update_file', h, 1, file, 0, 1e12)
%!error id=tidemark:argument tidemark('update_file', h, 1, file, 0, 1, 'char')
%!error id=tidemark:file tidemark('update_file', h, 1, file, 0, 1)
%!error id=tidemark:file tidemark('update_file', h, 1, tempdir(), 0, 1)
%!error id=tidemark:argument [a, b, c] = tidemark('sorted', h)
%!error id=tidemark:argument tidemark('sorted', 'h')
%!error id=tidemark:handle tidemark('sorted', 1)

%!test % A closed handle stays stale, even once the gateway has been unloaded.
%! tidemark('close', h);
%! clear tidemark
%! g = tidemark('create');
%! fail("tidemark('quantiles', h)", 'may have been closed');
%! fail("tidemark('close', h)", 'may have been closed');
%! tidemark('close', g);
